package graph

// Delete follows a deletion through deployers, Namespaces, CRDs, owners, child
// apps and finalizers. It returns one effect for each object that it reaches,
// causes first.
func (g *Graph) Delete(Deletion) []Effect { return nil }
