//go:build e2e && unix

package e2e

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestGoInstall(t *testing.T) {
	home := t.TempDir()
	for _, args := range [][]string{
		{"git", "clone", "-q", published(t), "prunelint"},
		{"go", "-C", "prunelint", "install", "./..."},
	} {
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir, cmd.Env = home, append(Env(t, home), GoCaches(t)...)
		Run(t, cmd)
	}
	bin := filepath.Join(home, "go", "bin")
	if programs, err := os.ReadDir(bin); len(programs) != 1 {
		t.Errorf("installed %v (%v); pre-commit builds them all, so other programs belong in tools/", programs, err)
	}
	Scripts(t, "testdata/installed", "INSTALLED="+filepath.Join(bin, "prunelint"))
}

func TestArchive(t *testing.T) {
	platform := "PLATFORMS=" + runtime.GOOS + "/" + runtime.GOARCH
	name := fmt.Sprintf("prunelint_%s_%s.tar.gz", runtime.GOOS, runtime.GOARCH)
	dist := makeInto(t, Root(t), "dist", platform)
	checksums := readFile(t, filepath.Join(dist, "checksums.txt"))
	if want := fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(readFile(t, filepath.Join(dist, name)))), name); checksums != want {
		t.Errorf("checksums.txt has %s, want %s", checksums, want)
	}

	elsewhere := t.TempDir()
	clone := exec.Command("git", "clone", "-q", published(t), elsewhere)
	clone.Env = Env(t, t.TempDir())
	Run(t, clone)
	if again := readFile(t, filepath.Join(makeInto(t, elsewhere, "dist", platform), "checksums.txt")); again != checksums {
		t.Errorf("a clone in another folder gives %s, and the checkout %s", again, checksums)
	}

	unpacked := untar(t, filepath.Join(dist, name))
	for _, module := range []string{"prunelint", "helm.sh/helm/v4"} {
		if !strings.Contains(readFile(t, filepath.Join(unpacked, "LICENSES.txt")), module+": LICENSE") {
			t.Errorf("the licence of %s is missing", module)
		}
	}
	Scripts(t, "testdata/installed", "INSTALLED="+filepath.Join(unpacked, "prunelint"))
}

// makeInto runs a release target in a checkout, and returns the folder that it wrote to.
func makeInto(t *testing.T, checkout string, args ...string) string {
	t.Helper()
	dist := t.TempDir()
	Run(t, exec.Command(Need(t, "make"), append([]string{"-C", checkout, "DIST=" + dist}, args...)...))
	return dist
}

func untar(t *testing.T, archive string) string {
	t.Helper()
	dir := t.TempDir()
	Run(t, exec.Command(Need(t, "tar"), "-xf", archive, "-C", dir))
	return dir
}

func readFile(t *testing.T, file string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
