// Package review renders the Markdown report as a forge would.
package review

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
)

// Each has the word PWNED, which must come out as code, and nowhere else.
var hostile = []string{
	"<img src=x onerror=PWNED>",
	"</code></summary></details><script>PWNED</script>",
	"\n</details>\n\n# PWNED\n",
	"`PWNED` ``@PWNED`` `",
	"\n```\n@PWNED\n````````\n~~~\n**PWNED**",
	"\r```\r# PWNED\r",
	"\u2028\u0085\x00\x1b[31m\u202e\n\n    PWNED",
	"@PWNED #1 :PWNED: $PWNED$",
	"[PWNED](http://example.test) ![PWNED](x) www.PWNED.test PWNED@example.test",
	"<!-- PWNED",
	"&lt;PWNED&#64; \\",
	"| PWNED |\n| --- |",
	" `" + strings.Repeat("`", 700) + "_PWNED_",
}

// hostileReport puts text wherever a chart, a cluster or a caller has a say.
func hostileReport(t *testing.T, text string) []byte {
	t.Helper()
	quoted, err := json.Marshal(text)
	if err != nil {
		t.Fatal(err)
	}
	// Each TEXT stands inside a JSON string.
	inString := strings.NewReplacer("\u0085", `\u0085`).Replace(string(quoted[1 : len(quoted)-1]))
	release := func(version string) []byte {
		var stream string
		for _, name := range []string{"1", "2", "3", "TEXT" + version} {
			stream += `---
{"apiVersion": "v1", "kind": "TEXT", "metadata": {"name": "TEXT` + name + `", "namespace": "TEXT", "labels": {"TEXT": "TEXT` + version + `"}}}
`
		}
		stream += `---
{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "TEXT"}, "spec": {"TEXT": "TEXT", "short": "` + version + `TEXT",
 "template": {"spec": {"containers": [{"name": "TEXT", "image": "TEXT` + version + `"}]}}}}
`
		return []byte(strings.ReplaceAll(stream, "TEXT", inString))
	}
	result, err := compare.Streams(release("old"), release("new"), compare.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, change := range result.Changes() {
		result.Note(change.Key, text)
		result.Adopt(change.Key, text, text)
	}
	for _, kind := range []compare.FindingKind{compare.Redeploy, compare.Refusal, compare.Warning} {
		result.Add(compare.Finding{Kind: kind, Object: text, Field: text, Reason: text, Remedy: text})
	}
	var report bytes.Buffer
	if err := result.Write(&report, compare.Format{Output: "markdown", Title: text, Explain: []string{text}}); err != nil {
		t.Fatal(err)
	}
	return report.Bytes()
}

func TestHostileValuesStayText(t *testing.T) {
	renderer := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldmarkhtml.WithUnsafe()))
	for _, text := range hostile {
		// A plain word after a space is harmless prose, so the marker never stands alone.
		text = strings.ReplaceAll(text, "PWNED", "PWNED_1")
		report := hostileReport(t, text)
		var page bytes.Buffer
		if err := renderer.Convert(report, &page); err != nil {
			t.Fatal(err)
		}
		if err := checkPage(&page); err != nil {
			t.Errorf("%q: %v in:\n%s", text, err, report)
		}
	}
}

// checkPage finds an element that the report does not use, one left open, or hostile text outside code.
func checkPage(page io.Reader) error {
	ours := []string{"h3", "p", "ul", "li", "strong", "em", "b", "details", "summary", "pre", "code"}
	var open []string
	tokens := html.NewTokenizer(page)
	for tokens.Next() != html.ErrorToken {
		token := tokens.Token()
		switch {
		case token.Type == html.StartTagToken && slices.Contains(ours, token.Data):
			open = append(open, token.Data)
		case token.Type == html.EndTagToken && len(open) > 0 && open[len(open)-1] == token.Data:
			open = open[:len(open)-1]
		case token.Type != html.TextToken:
			return errors.New("unexpected " + token.String())
		case !slices.Contains(open, "code") && (strings.Contains(token.Data, "PWNED") || strings.ContainsAny(token.Data, "@`#<")):
			return errors.New("text outside code: " + token.Data)
		}
	}
	if len(open) > 0 {
		return errors.New("unclosed " + open[0])
	}
	return nil
}
