package compare_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
)

func manyChanges(t *testing.T, count int) *compare.Result {
	t.Helper()
	const fake = "  text: |\n    </details>\n\n    ### x: 1 to add, \n\n"
	deployed := numbered(object("ConfigMap", "c%[1]d", "k: v%[1]d\n"), count) + object("Namespace", "gone", "")
	next := numbered(object("ConfigMap", "c%[1]d", "k: w%[1]d\n"), count) + object("Pod", "new", "data:\n"+fake)
	return streams(t, deployed, next, compare.Options{})
}

func TestLoneReportHasAllTheRoom(t *testing.T) {
	result := manyChanges(t, 600)
	expect(t, result.AppendMarkdown("", markdown), written(t, result, markdown))
}

func TestReportsShareThePage(t *testing.T) {
	const before, between = "# Deploy\n\n- a list\n\n", "- someone's own\n<details><summary>text</summary>\n\n</details>\n\n"
	large, small := manyChanges(t, 600), manyChanges(t, 2)
	page := small.AppendMarkdown(before, markdown)
	for i := range 8 {
		page = large.AppendMarkdown(page, compare.Format{Title: fmt.Sprint("large-", i), Explain: []string{"a rule"}})
		if len(page) > compare.MaxMarkdown || len(page) < compare.MaxMarkdown*9/10 {
			t.Fatalf("%d large releases take %d bytes", i+1, len(page))
		}
		if i == 0 {
			page += between
		}
	}
	expectText(t, page, before+written(t, small, markdown), "every change.*\n\n"+between+"### `large-1`")

	leftOut := regexp.MustCompile(`room: (\d+) changed objects`)
	for _, report := range strings.Split(page, "### `large-")[1:] {
		count, _ := strconv.Atoi(leftOut.FindStringSubmatch(report)[1])
		shown := strings.Count(report, "<code>ConfigMap/")
		if shown < 20 || shown+count != 600 {
			t.Errorf("%d objects are shown, and %d are said to be left out", shown, count)
		}
		expectText(t, report, "`Namespace/gone`")
	}
}

func TestEveryReleaseKeepsItsCounts(t *testing.T) {
	const releases = 100
	result := manyChanges(t, 20)
	page := ""
	for range releases {
		page = result.AppendMarkdown(page, compare.Format{MaxBytes: 10_000})
	}
	if len(page) > 10_000 || strings.Count(page, "1 to add, 20 to change, 1 to remove") != releases {
		t.Errorf("%d bytes:\n%s", len(page), page)
	}
}
