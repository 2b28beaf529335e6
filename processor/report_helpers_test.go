package processor

import (
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

// page is a run's report, with the data of its charts.
type page struct {
	t    *testing.T
	html string

	Sections []struct {
		ID        string
		Times     struct{ First, Step, Thinned float64 }
		Timelines []struct {
			ID    string
			Lines []struct {
				Label  string
				Values []any
			}
		}
		Marks []mark
	}
	Requests []struct {
		Count, Failed      int
		Timed              bool
		X                  []float64
		TTFT, E2E, Waiting []*float64
		FailedAt           []int
	}
	Plot struct {
		Series []struct {
			Name   string
			Points []int
		}
		Points []struct {
			Name    string
			Invalid bool
			Values  map[string]struct {
				Mean      float64
				Low, High *float64
				Estimate  bool
			}
		}
		Curves []struct{ ID string }
	}
}

type mark struct {
	Subject string
	From    float64
	To      *float64
}

func (p processed) report() string { return testkit.Read(p.t, p.out, "report.html") }

func (p processed) page() *page { return pageOf(p.t, p.report()) }

func pageOf(t *testing.T, text string) *page {
	p := dataOf[page](t, text)
	p.t = t
	p.html = regexp.MustCompile(`(?s)<body>.*</main>`).FindString(text)
	return &p
}

func dataOf[T any](t *testing.T, text string) T {
	return testkit.Decode[T](t, regexp.MustCompile(`id="data">(.*?)</script>`).FindStringSubmatch(text)[1])
}

// line returns one of a timeline, with a value for each time.
func (p *page) line(id, label string) []*float64 {
	for _, section := range p.Sections {
		for _, timeline := range section.Timelines {
			for _, line := range timeline.Lines {
				if timeline.ID == id && line.Label == label {
					return expanded(line.Values)
				}
			}
		}
	}
	require.Failf(p.t, "no such line", "%s in %s", label, id)
	return nil
}

func expanded(items []any) (values []*float64) {
	for _, item := range items {
		count := 1.0
		if pair, isRun := item.([]any); isRun {
			item, count = pair[0], pair[1].(float64)
		}

		var value *float64
		if item != nil {
			value = new(item.(float64))
		}
		for range int(count) {
			values = append(values, value)
		}
	}
	return values
}

var htmlTags = regexp.MustCompile(`<[^>]*>`)

// text returns what a reader sees of the first part of the page that a pattern captures.
func (p *page) text(pattern string) string {
	found := regexp.MustCompile(`(?s)` + pattern).FindStringSubmatch(p.html)
	require.NotNil(p.t, found, pattern)
	return strings.Join(strings.Fields(html.UnescapeString(htmlTags.ReplaceAllString(found[1], ""))), " ")
}

func (p *page) words() string { return p.text(`(.*)`) }

// The answers at the top.
func (p *page) setup() string    { return p.text(`What ran</h2>(.*?)</p>`) }
func (p *page) trust() string    { return p.text(`trusted\?</h2>(.*?)</p>`) }
func (p *page) scaling() string  { return p.text(`scaling\?</h2>(.*?)</p>`) }
func (p *page) cheapest() string { return p.text(`in energy</h2>(.*?)</p>`) }

var evidenceLink = regexp.MustCompile(`class="evidence" href="#([^"]*)" data-window="([^"]*)"(?: data-subject="([^"]*)")?`)

// links gives those of the first claim with a code, each as its chart, its window's place and any subject.
func (p *page) links(code string) (links []string) {
	claim := regexp.MustCompile(`(?s)<li data-code="` + code + `">.*?</li>`).FindString(p.html)
	for _, found := range evidenceLink.FindAllStringSubmatch(claim, -1) {
		links = append(links, strings.TrimSpace(strings.Join(found[1:], " ")))
	}
	return links
}
