package report

import (
	"io"

	"github.com/prunelint/prunelint/internal/prose"
)

// App is one line of the tree of apps.
type App struct {
	Name     string `json:"name"`
	Deployer string `json:"deployer"`
	// Inferred is set when the deployer is only the likely one.
	Inferred bool `json:"inferred,omitempty"`
	// Undeployed is a clause that gives the evidence that the app is not deployed, if there is any.
	Undeployed string `json:"undeployed,omitempty"`
	// Cluster is empty where nothing names it.
	Cluster string `json:"cluster"`
	Source  string `json:"source"`
	// Parent is the app that renders this one's definition, and Depth counts
	// the apps above it.
	Parent   string   `json:"parent,omitempty"`
	Depth    int      `json:"depth"`
	Objects  int      `json:"objects"`
	Location Location `json:"location,omitzero"`
	Gaps     []Gap    `json:"gaps"`
	// Faults are the mistakes that hide some of its objects.
	Faults []Gap `json:"faults"`
}

// WriteApps writes apps, in which each parent is followed by all that is below
// it, as text or JSON.
func WriteApps(w io.Writer, format Format, apps []App, opts Options) error {
	if format == JSON {
		return startDocument(w, "apps", apps, itself).endDocument()
	}
	p := newPrinter(w, opts)
	for _, tree := range subtrees(apps) {
		p.apps(tree, "", "")
	}
	objects, gaps, faults := 0, 0, 0
	for _, app := range apps {
		objects, gaps, faults = objects+app.Objects, gaps+len(app.Gaps), faults+len(app.Faults)
	}
	p.line()
	p.line(prose.Join(", ", count(len(apps), "app"), count(objects, "object"), countIfAny(gaps, "gap"), countIfAny(faults, "fault")), ".")
	return p.flush()
}

// subtrees cuts apps before each sibling of the first.
func subtrees(apps []App) (trees [][]App) {
	start := 0
	for end := 1; end <= len(apps); end++ {
		if end == len(apps) || apps[end].Depth == apps[0].Depth {
			trees, start = append(trees, apps[start:end]), end
		}
	}
	return trees
}

// apps prints the first app after the prefix own, and the rest of its tree after the prefix below.
func (p *printer) apps(tree []App, own, below string) {
	app, children := tree[0], subtrees(tree[1:])
	p.line(p.paint(dim, own), p.paint(bold, app.Name), "  ", Plain(app.facts()))
	_, stem := treeLines(len(children) == 0)
	if app.Undeployed != "" {
		p.line(p.paint(dim, below+stem+"not deployed"), ": ", Plain(app.Undeployed))
	}
	p.troubles(p.paint(dim, below+stem)+p.paint(red, "fault"), app.Faults)
	p.troubles(p.paint(dim, below+stem)+p.paint(yellow, "gap"), app.Gaps)
	for i, child := range children {
		fork, stem := treeLines(i == len(children)-1)
		p.apps(child, below+fork, below+stem)
	}
}

func (a App) facts() string {
	deployer, cluster, source := a.Deployer, "", ""
	if deployer == "unknown" {
		deployer = "unknown deployer"
	} else if a.Inferred {
		deployer += " (inferred)"
	}
	if a.Cluster != "" && a.Cluster != a.Name {
		cluster = "cluster " + a.Cluster
	}
	if a.Source != "" && a.Source != a.Name {
		source = "from " + a.Source
	}
	return prose.Join(", ", deployer, cluster, source, count(a.Objects, "object"))
}

func (p *printer) troubles(head string, troubles []Gap) {
	for _, t := range troubles {
		p.line(head, ": ", Plain(prose.Join(": ", t.Location.String(), t.Reason)))
	}
}

// RenameFiles replaces the name of every file that the app's locations give.
func (a *App) RenameFiles(rename func(string) string) {
	a.Location.File = rename(a.Location.File)
	for _, troubles := range [][]Gap{a.Gaps, a.Faults} {
		for i := range troubles {
			troubles[i].Location.File = rename(troubles[i].Location.File)
		}
	}
}
