package graph

import "github.com/prunelint/prunelint/internal/object"

// Backends returns the declared workloads behind a Service.
func (c *Cluster) Backends(service object.ID) []*Node { return c.backend(service).workloads }
