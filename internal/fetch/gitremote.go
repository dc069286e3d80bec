package fetch

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/prunelint/prunelint/internal/upstream"
)

// clone is a temporary bare repository. Nothing is checked out, so no filter runs.
type clone struct {
	*Fetcher
	dir string
	// url is what git is given, and asked what the user's insteadOf makes of it.
	url   string
	asked *url.URL
	// config and env hold git to the address that was checked.
	config, env []string
}

// gitURL admits only URLs in which git, curl, ssh and Go all see the same host.
var gitURL = regexp.MustCompile(`^(https?://([\w.~%:+=!$&*,;-]+@)?|ssh(\+scp)?://(\w[\w.+-]*@)?)(\w[\w.-]*|\[[0-9a-fA-F:.]+\])(:\d+)?(/[\w.~%+=@:,/()-]*)?$`)

func checkGitURL(u *url.URL) error {
	if !gitURL.MatchString(u.String()) || strings.Contains(u.Path, "[") {
		return fault{"its URL is no plain https, http or ssh URL", "write it as one, or name a --mirror"}
	}
	return nil
}

func (c *clone) command(ctx context.Context, args ...string) *exec.Cmd {
	all := []string{"--git-dir=" + c.dir}
	for _, setting := range append([]string{
		"core.hooksPath=" + os.DevNull, "gc.auto=0", "maintenance.auto=false", "fetch.unpackLimit=1", "credential.interactive=false",
		// Each of these would let a server name another one.
		"http.followRedirects=false", "transfer.bundleURI=false", "fetch.uriProtocols=", "promisor.acceptFromServer=none",
		"http.lowSpeedLimit=1", "http.lowSpeedTime=120",
	}, c.config...) {
		all = append(all, "-c", setting)
	}
	cmd := exec.CommandContext(ctx, "git", append(all, args...)...)
	// In a hook these point into the user's repository, and a trace could show a credential.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return strings.HasPrefix(name, "GIT_TRACE") || slices.Contains([]string{
			"GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH",
			"GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_NAMESPACE", "GIT_PREFIX", "GIT_CONFIG", "GIT_DEFAULT_HASH", "GIT_CURL_VERBOSE",
		}, name)
	})
	cmd.Env = append(append(cmd.Env, "GIT_ALLOW_PROTOCOL=https:http:ssh", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C"), c.env...)
	cmd.Dir, cmd.WaitDelay = c.dir, time.Second
	return cmd
}

// gitError holds git's last words, without the server's own.
type gitError string

func (e gitError) Error() string { return "git says: " + string(e) }

func (e gitError) has(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(string(e), p) })
}

// ending keeps the last bytes written to it.
type ending []byte

func (e *ending) Write(p []byte) (int, error) {
	*e = append(*e, p...)
	*e = (*e)[max(len(*e)-4096, 0):]
	return len(p), nil
}

// stream runs git and hands its output to read.
func (c *clone) stream(ctx context.Context, input io.Reader, read func(io.Reader) error, args ...string) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	cmd := c.command(running, args...)
	var stderr ending
	cmd.Stdin, cmd.Stderr = input, &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return cmp.Or(context.Cause(ctx), error(fault{err.Error(), "install git"}))
	}
	// A child of git could hold the pipe open.
	context.AfterFunc(running, func() { stdout.Close() })
	if err := read(stdout); err != nil {
		stop()
		_ = cmd.Wait()
		return cmp.Or(context.Cause(ctx), err)
	}
	// An ssh master connection may outlive git.
	if err := cmd.Wait(); err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	lines := slices.DeleteFunc(strings.Split(strings.TrimSpace(string(stderr)), "\n"), func(line string) bool {
		return strings.HasPrefix(line, "remote:") || strings.HasPrefix(line, "hint:")
	})
	return cmp.Or(context.Cause(ctx), error(gitError(strings.TrimRight(strings.ReplaceAll(strings.Join(lines[:min(len(lines), 2)], " "), "fatal: ", ""), ". \r"))))
}

func (c *clone) run(ctx context.Context, args ...string) (string, error) {
	var out []byte
	err := c.stream(ctx, nil, func(stdout io.Reader) (err error) {
		out, err = readAll(stdout, "its list of files or refs", 0, c.limits.index)
		return err
	}, args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// ask runs a git command against the remote, within the limit on a clone.
func (c *clone) ask(ctx context.Context, command []string, refs ...string) (string, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		for ctx.Err() == nil {
			if err := c.checkSize(); err != nil {
				stop(err)
			}
			time.Sleep(100 * time.Millisecond)
		}
	}()
	return retry(ctx, c.limits, func() (string, error) {
		out, err := c.run(ctx, slices.Concat(command, []string{"--", c.url}, refs)...)
		var said gitError
		switch {
		case !errors.As(err, &said):
			return out, cmp.Or(err, c.checkSize())
		case said.has("returned error: 30"):
			return "", cmp.Or(c.follow(ctx), error(&transient{"it redirects", time.Nanosecond}))
		case said.has("error: 429", "error: 50", "HTTP 429", "HTTP 50", "early EOF", "unexpected disconnect", "Empty reply", "transfer closed", "reset by peer"):
			return "", &transient{cause: said.Error()}
		case said.has("could not read Username", "could not read Password", "unable to get password", "Authentication failed", "error: 401", "error: 403", "Permission denied"):
			return "", fault{"it needs a login, or does not exist (" + said.Error() + ")", "check the URL, or " + howToLogIn(upstream.Git)}
		case said.has("Host key verification failed"):
			return "", fault{said.Error(), "add the host's key to known_hosts"}
		}
		return "", err
	})
}

// follow aims at where the repository has moved. git would go there unchecked.
func (c *clone) follow(ctx context.Context) error {
	moved, err := c.redirected(ctx, strings.TrimRight(withoutUser(c.asked.String()), "/")+"/info/refs?service=git-upload-pack")
	if err != nil {
		return err
	}
	path, ok := strings.CutSuffix(moved.Path, "/info/refs")
	if !ok {
		return fault{"it redirects to " + moved.String() + " which is no git repository", "check the URL, or " + howToLogIn(upstream.Git)}
	}
	next := &url.URL{Scheme: moved.Scheme, Host: moved.Host, Path: path}
	if sameOrigin(next, c.asked) {
		if path == strings.TrimRight(c.asked.Path, "/") {
			return fault{"it redirects after the login, which is not followed", "write the URL that it has moved to, or name that in a --mirror"}
		}
		next.User = c.asked.User
	}
	return c.aim(ctx, next)
}

func (c *clone) checkSize() error {
	var size int64
	_ = filepath.WalkDir(c.dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // git renames files meanwhile
		}
		if info, err := entry.Info(); err == nil && !entry.IsDir() {
			size += info.Size()
		}
		return nil
	})
	if size > c.limits.clone {
		return tooLarge("the clone", c.limits.clone)
	}
	return nil
}
