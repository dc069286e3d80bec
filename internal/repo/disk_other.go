//go:build !unix

package repo

import (
	"io/fs"
	"os"
)

const nonBlocking = 0

func copyOwner(*os.File, fs.FileInfo) {}
