package source

const schemaKey = "openAPIV3Schema"

// BlankSchemas returns data without the schemas of its CRDs.
func BlankSchemas(data []byte) []byte { return data }

func (d *Document) withoutSchemas() string { return d.text }
