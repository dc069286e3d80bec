package git

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
	"sync"
)

// catFile reads blobs through one git cat-file --batch.
type catFile struct {
	mu  sync.Mutex
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
	// err is the first failure. After one, replies may not match requests.
	err error
}

func (r *Repo) startCatFile() (*catFile, error) {
	cmd := r.command("cat-file", "--batch")
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	return &catFile{cmd: cmd, in: in, out: bufio.NewReaderSize(out, 64<<10)}, nil
}

// read returns a blob whose size is known.
func (c *catFile) read(hash string, size int64) ([]byte, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err != nil {
		return nil, c.err
	}
	data, err := c.exchange(hash, size)
	if err != nil {
		c.err = fmt.Errorf("git cat-file: %w; check the clone with: git fsck", err)
	}
	return data, c.err
}

func (c *catFile) exchange(hash string, size int64) ([]byte, error) {
	if _, err := io.WriteString(c.in, hash+"\n"); err != nil {
		return nil, err
	}
	header, err := c.out.ReadString('\n')
	if err != nil {
		return nil, err
	}
	if header != fmt.Sprintf("%s blob %d\n", hash, size) {
		return nil, fmt.Errorf("unexpected reply %q", header)
	}
	data := make([]byte, size+1) // a newline ends the reply
	if _, err := io.ReadFull(c.out, data); err != nil {
		return nil, err
	}
	return data[:size], nil
}

// close ends the process, and returns the failure that spoilt a read, if any did.
func (c *catFile) close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.in.Close()
	_, _ = io.Copy(io.Discard, c.out) // git cannot exit while a reply is unread
	if err := c.cmd.Wait(); c.err == nil && err != nil {
		return fmt.Errorf("git cat-file: %w", err)
	}
	return c.err
}
