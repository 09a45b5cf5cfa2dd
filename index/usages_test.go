package index

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo"
)

func TestUsages(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	r := n.create("r", files{
		"img/logo.png": "", "other/logo.png": "", "my files/año 1.csv": "",
		"model/Applicant.java": "package m;\npublic final class Applicant {\n  class Inner {}\n}",
		"rules/base.drl":       "declare Refusal\nend\nrule \"Is adult\"\n  ruleflow-group \"checks\"\nwhen Applicant() then end",
		"flows/pay.bpmn":       `<definitions><b:process name="Pay" id="payOut"/></definitions>`,
		"dec/risk.dmn":         `<definitions name="Risk model"><itemDefinition name="tGrade"/><decision id="d_1" name="Risk grade"/></definitions>`,
		"web/pricing.ts":       "export const rate = 4",

		"README.md":       "# Title\n![](img/logo.png) and [data](my%20files/a%C3%B1o%201.csv).\nSee the flows/ folder.",
		"docs/up.html":    `<img src="../img/LOGO.png?v=2"> my files/año 1.csv`,
		"docs/bare.txt":   "We use logo.png.",
		"docs/near.txt":   "biglogo.png my-logo.png logo.png.bak other/logo.png applicant ApplicantList Inner; she checks the pricing of flows",
		"other/page.md":   "logo.png",
		"rules/child.drl": "rule Child extends \"Is adult\" then insert(new Refusal()) end",
		"rules/own.drl":   "declare Refusal\nend",
		"flows/main.bpmn": `<callActivity calledElement="payOut"/><task ruleFlowGroup="checks"/><task decisionRef="d_1"/>`,
		"dec/loan.dmn":    `<variable typeRef="tGrade"/>`,
		"etc/hosts":       "", "forms/Order-form.frm": "",
		"setup.sh":      `cp ./etc/hosts .; open "Order-form"`,
		"words.txt":     `all hosts have "pricing" on an Order-form`,
		"sums/2026.csv": "", "years.js": `open("sums/2026.csv")`, "year.js": `const year = years["2026"]`,
		"web/app.ts": `import { rate } from "./pricing"`,
	})
	usages := func(page Page, paths ...string) Usages {
		found, err := n.Usages(t.Context(), UsageQuery{Snapshot: n.headOf(r).snapshot, Paths: paths, Page: page})
		require.NoError(t, err)
		require.False(t, found.Behind)
		return found
	}
	for paths, want := range map[string]string{
		"img/logo.png":                   "README.md path, docs/bare.txt name, docs/up.html path",
		"img":                            "README.md path, docs/bare.txt name, docs/up.html path",
		"my files/año 1.csv":             "README.md path, docs/up.html path",
		"model/Applicant.java":           "rules/base.drl type",
		"rules/base.drl":                 "flows/main.bpmn rule, rules/child.drl rule",
		"rules/base.drl|rules/child.drl": "flows/main.bpmn rule",
		"flows/pay.bpmn":                 "flows/main.bpmn id",
		"flows":                          "README.md name",
		"dec/risk.dmn":                   "dec/loan.dmn type, flows/main.bpmn id",
		"web/pricing.ts":                 "web/app.ts path",
		"etc/hosts":                      "setup.sh path",
		"forms/Order-form.frm":           "setup.sh name",
		"sums/2026.csv":                  "years.js path",
		"README.md":                      "",
		"":                               "",
	} {
		var got []string
		for _, u := range usages(Page{}, strings.Split(paths, "|")...).Usages {
			got = append(got, fmt.Sprint(u.Path, " ", u.Targets[0].By))
		}
		require.Equal(t, want, strings.Join(got, ", "), paths)
	}

	require.Equal(t, Usages{Total: 3, Usages: []Usage{{
		Place{Repo: "acme/r", Ref: "main", Path: "docs/bare.txt", Lines: []Line{{1, "We use <mark>logo.png</mark>.", ""}}},
		[]Target{{"img/logo.png", byName, "logo.png"}},
	}}}, usages(Page{Limit: 1, Offset: 1}, "img/logo.png"))

	n.put(r, files{"docs/bare.txt": "No more."})
	require.Equal(t, 2, usages(Page{}, "img/logo.png").Total)
	_, err := n.Usages(t.Context(), UsageQuery{Snapshot: n.headOf(r).snapshot, Paths: []string{"absent"}})
	require.ErrorIs(t, err, repo.ErrNotFound)
}
