package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// report is what the benchmark needs of prunelint's JSON.
type report struct {
	summary map[string]json.RawMessage
	byRule  map[string]int
	// byFile holds the fingerprints of each file's findings, if they were asked for.
	byFile map[string][]string
}

// counter reads one count from a report.
type counter func(report) int

func summary(key string) counter {
	return func(r report) int {
		n, _ := strconv.Atoi(string(r.summary[key])) // a count that is missing fails its comparison
		return n
	}
}

func findings(rule string) counter { return func(r report) int { return r.byRule[rule] } }

// command runs prunelint with an empty cache.
func (b *bench) command(dir string, args ...string) command {
	return command{dir: dir, args: append([]string{b.prunelint}, args...), mayFind: true, cache: filepath.Join(b.work, "cold"), cold: true}
}

func (b *bench) lint(dir string, paths ...string) command {
	return b.command(dir, append([]string{"lint"}, paths...)...)
}

// withJSON runs a command of prunelint, and has read decode its output.
func (b *bench) withJSON(c command, read func(*json.Decoder) error) error {
	file, err := os.Create(filepath.Join(b.work, "report.json"))
	if err != nil {
		return err
	}
	defer file.Close()
	c.args = append(slices.Clip(c.args), "--format", "json")
	if _, err := c.run(file); err != nil {
		return err
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	if err := read(json.NewDecoder(file)); err != nil {
		return fmt.Errorf("read prunelint's report: %w", err)
	}
	return nil
}

// report runs a lint command, and reads its findings one at a time.
func (b *bench) report(c command, byFile bool) (report, error) {
	r := report{byRule: map[string]int{}, byFile: map[string][]string{}}
	err := b.withJSON(c, func(d *json.Decoder) error {
		_, err := d.Token() // {
		for err == nil && d.More() {
			var key json.Token
			switch key, err = d.Token(); key {
			case "summary":
				err = d.Decode(&r.summary)
			case "findings":
				err = r.readFindings(d, byFile)
			case nil:
			default:
				err = d.Decode(new(json.RawMessage))
			}
		}
		return err
	})
	return r, err
}

func (r *report) readFindings(d *json.Decoder, byFile bool) error {
	if _, err := d.Token(); err != nil { // [
		return err
	}
	for d.More() {
		var f struct {
			Rule, Fingerprint string
			Location          struct{ File string }
		}
		if err := d.Decode(&f); err != nil {
			return err
		}
		if r.byRule[f.Rule]++; byFile {
			r.byFile[f.Location.File] = append(r.byFile[f.Location.File], f.Fingerprint)
		}
	}
	_, err := d.Token() // ]
	return err
}
