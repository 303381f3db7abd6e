package testreport

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/crossexam/crossexam/internal/format/textenc"
)

type junitSuite struct {
	Name   string       `xml:"name,attr"`
	File   string       `xml:"file,attr"`
	Suites []junitSuite `xml:"testsuite"`
	Cases  []junitCase  `xml:"testcase"`
	junitFaults
}

type junitCase struct {
	Name    string    `xml:"name,attr"`
	Class   string    `xml:"classname,attr"`
	File    string    `xml:"file,attr"`
	Line    string    `xml:"line,attr"`
	Status  string    `xml:"status,attr"`
	Skipped *struct{} `xml:"skipped"`
	junitFaults
}

type junitFaults struct {
	Failures []junitFault `xml:"failure"`
	Errors   []junitFault `xml:"error"`
}

type junitFault struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

var (
	junitRoot = regexp.MustCompile(`<testsuites?[\s/>]`)
	// Runners copy colours and other control characters from a test's output,
	// though XML forbids them.
	notXML = regexp.MustCompile(`\x1b\[[0-9;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]|` +
		`&#(0*([0-8]|1[124-9]|2[0-9]|3[01])|x0*([0-8bcefBCEF]|1[0-9a-fA-F]));`)
)

// JUnit reads every JUnit XML document in data, ignoring the text around them.
// A document that is cut short is an error.
func JUnit(data []byte) ([]Case, error) {
	data = notXML.ReplaceAll(bytes.ToValidUTF8(textenc.UTF8(data), []byte("\ufffd")), nil)
	if !junitRoot.Match(data) {
		return nil, fmt.Errorf("%w: found no <testsuite> element of JUnit XML", ErrNoReport)
	}
	var cases []Case
	for at := junitRoot.FindIndex(data); at != nil; at = junitRoot.FindIndex(data) {
		data = data[at[0]:]
		dec := xml.NewDecoder(bytes.NewReader(data))
		dec.Entity = xml.HTMLEntity
		dec.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
		var root junitSuite
		if err := dec.Decode(&root); err != nil {
			return nil, fmt.Errorf("damaged JUnit XML: %w", err)
		}
		if bytes.HasPrefix(data, []byte("<testsuites")) {
			root.Name = "" // it names the run, not a group
		}
		cases = root.collect(cases, nil, "")
		data = data[dec.InputOffset():]
	}
	return cases, nil
}

func (s junitSuite) collect(cases []Case, around []string, file string) []Case {
	file = cmp.Or(s.File, file)
	if message, failed := s.message(); failed { // the suite's own set-up failed
		cases = append(cases, Case{Suite: around, Name: s.Name, Status: Fail, Message: message, File: file})
	}
	around = within(around, s.Name)
	for _, c := range s.Cases {
		line, _ := strconv.Atoi(c.Line)
		out := Case{
			Suite: within(around, c.Class), Name: c.Name, Status: Pass,
			File: cmp.Or(c.File, file), Line: max(line, 0),
		}
		switch message, failed := c.message(); {
		case c.Skipped != nil && !failed, c.Status == "notrun", c.Status == "disabled", c.Status == "skipped":
			out.Status = Skip
		case failed, c.Status == "fail", c.Status == "failed":
			out.Status, out.Message = Fail, message
		}
		cases = append(cases, out)
	}
	for _, inner := range s.Suites {
		cases = inner.collect(cases, around, file)
	}
	return cases
}

func within(around []string, name string) []string {
	if name == "" || slices.Contains(around, name) {
		return around
	}
	return append(slices.Clip(around), name)
}

func (f junitFaults) message() (text string, failed bool) {
	var parts []string
	for _, fault := range slices.Concat(f.Failures, f.Errors) {
		if !strings.Contains(fault.Text, fault.Message) {
			parts = append(parts, fault.Message)
		}
		parts = append(parts, strings.TrimSpace(fault.Text))
	}
	return strings.TrimSpace(strings.Join(parts, "\n")), len(parts) > 0
}
