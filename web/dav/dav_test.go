package dav

import (
	"bytes"
	"encoding/xml"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestParseIf(t *testing.T) {
	lists, err := ParseIf(`<http://h/a(1)> (<t:1> [W/"x]y"])(nOt<DAV:no-lock>) </b> ( Not [ "z" ] )`)
	require.NoError(t, err)
	require.Equal(t, If{
		{"http://h/a(1)", []Condition{{Token: "t:1"}, {ETag: `W/"x]y"`}}},
		{"http://h/a(1)", []Condition{{Not: true, Token: "DAV:no-lock"}}},
		{"/b", []Condition{{Not: true, ETag: `"z"`}}},
	}, lists)
	require.Equal(t, []string{"t:1", "DAV:no-lock"}, lists.Tokens())
	for _, bad := range []string{"()", "(<a>", "<a>", "<a> <b> (<c>)", "(Not)", "(Not Not <a>)", "((<a>))", `["a"]`, "(<>)", "(a)", "(<a>))"} {
		_, err := ParseIf(bad)
		require.Error(t, err, bad)
	}
}

func TestParseTimeout(t *testing.T) {
	for header, want := range map[string]time.Duration{
		"": time.Minute, "Second-5": 5 * time.Second, "Second-0": time.Second, "Extend-1, second-7": 7 * time.Second, "Second--1": time.Minute,
		"Infinite, Second-5": time.Hour, "Second-4100000000": time.Hour, "Second-99999999999999999999": time.Hour,
	} {
		require.Equal(t, want, ParseTimeout(header, time.Minute, time.Hour), header)
	}
}

func patchOf(property string) []byte {
	return []byte(`<D:propertyupdate xmlns:D="DAV:" xmlns:q="urn:q" xml:lang="de"><D:set><D:prop>` + property + `</D:prop></D:set></D:propertyupdate>`)
}

func TestValueKeepsItsNamespacesAndLanguage(t *testing.T) {
	patches, err := ParsePatches(patchOf(`<q:a><!-- no value --><b q:c="&#10;">q:name &lt;&#13;</b></q:a>`))
	require.NoError(t, err)
	require.Equal(t, []Patch{{Name: "{urn:q}a", XML: `<q:a xmlns:D="DAV:" xmlns:q="urn:q" xml:lang="de"><b q:c="&#xA;">q:name &lt;&#xD;</b></q:a>`}}, patches)

	patches, err = ParsePatches(append([]byte(`<?xml version="1.0" encoding="ISO-8859-1"?>`), patchOf("<q:a>gr\xfcn</q:a>")...))
	require.NoError(t, err)
	require.Equal(t, "grün", patches[0].Text)
}

func TestBodyThatWouldSpoilAListingIsRefused(t *testing.T) {
	for _, bad := range []string{
		`<x:a/>`, `<a><x:b/></a>`, `<a x:b="1"/>`, `<a xmlns:x=""/>`, `<a xmlns:xml="urn:other"/>`, `<q:/>`, `<q:1a/>`, `<a>&entity;</a>`, `<a>&#1;</a>`, `<a></b>`,
		`<a xmlns:r="urn:q" q:b="1" r:b="2"/>`,
	} {
		_, err := ParsePatches(patchOf(bad))
		require.Error(t, err, bad)
	}
}

func FuzzStoredValueMeansTheSameInAnAnswer(f *testing.F) {
	for _, seed := range []string{`<a/>`, `<q:a b="&quot;"><![CDATA[<]]>]]&gt;</q:a>`, `<D:a xmlns:D="urn:}">𐀀</D:a>`, `<a xmlns="urn:a"><b xmlns=""/></a>`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, property string) {
		patches, err := ParsePatches(patchOf(property))
		if err != nil {
			return
		}
		for _, p := range patches {
			var out bytes.Buffer
			m := NewMultistatus(&out, 1)
			m.Add("/", Properties{http.StatusOK, []string{p.XML, p.Name.Empty()}})
			require.NoError(t, m.Close())
			require.NoError(t, xml.Unmarshal(out.Bytes(), new(struct{})))
			root, err := parse(out.Bytes(), "multistatus")
			if err != nil {
				require.ErrorContains(t, err, "more than") // an answer nests deeper than its request
				continue
			}
			for e := range child(root, "response", "propstat", "prop").ChildElementsSeq() {
				require.Equal(t, p.Name, nameOf(e))
			}
		}
	})
}
