//go:build e2e && linux

package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const listWithClaim = `apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata:
      name: orders
functionConfig:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: prunelint}
  data: {deployer: helm}
`

// TestImage runs the image as kustomize and kpt have a container engine run it:
// as nobody, with no arguments and no mounts.
func TestImage(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can change the root folder and the user")
	}
	saved := untar(t, filepath.Join(makeInto(t, Root(t), "image"), "prunelint-image.tar"))
	manifest := readJSON[[]struct {
		Config string
		Layers []string
	}](t, filepath.Join(saved, "manifest.json"))[0]
	config := readJSON[struct {
		Config struct {
			User            string
			Entrypoint, Cmd []string
		}
	}](t, filepath.Join(saved, manifest.Config)).Config
	if config.User != "nobody" || len(manifest.Layers) != 1 {
		t.Fatalf("the image has the user %q and %d layers", config.User, len(manifest.Layers))
	}
	root := untar(t, filepath.Join(saved, manifest.Layers[0]))
	if passwd := readFile(t, filepath.Join(root, "etc", "passwd")); !strings.HasPrefix(passwd, "nobody:x:65534:65534:") {
		t.Fatalf("/etc/passwd has %q", passwd)
	}
	if err := os.Chmod(root, 0o755); err != nil {
		t.Fatal(err)
	}

	out := Run(t, &exec.Cmd{
		Path: config.Entrypoint[0], Args: append(config.Entrypoint, config.Cmd...),
		Dir: "/", Env: []string{}, Stdin: strings.NewReader(listWithClaim),
		SysProcAttr: &syscall.SysProcAttr{Chroot: root, Credential: &syscall.Credential{Uid: 65534, Gid: 65534}},
	})
	if !strings.Contains(out, "helm.sh/resource-policy: keep") || !strings.Contains(out, "name: orders") {
		t.Errorf("the claim is not marked:\n%s", out)
	}
}

func readJSON[T any](t *testing.T, file string) (out T) {
	t.Helper()
	if err := json.Unmarshal([]byte(readFile(t, file)), &out); err != nil {
		t.Fatalf("%s: %v", file, err)
	}
	return out
}
