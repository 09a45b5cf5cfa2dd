package index

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"
)

const maxFacetValues = 20

// A FacetValue is something that some of the hits have in common.
type FacetValue struct {
	Value string `json:"value"`
	Count int    `json:"count"`
	// Filter narrows a query to those hits.
	Filter string `json:"filter"`
}

// ages are the values of the date facet, in days before today.
var ages = []struct {
	name string
	days int
}{{"day", 1}, {"week", 7}, {"month", 30}, {"year", 365}}

// facets counts the matches by what filters can ask for, for as long as ctx lasts.
func facets(ctx context.Context, q *query, found []*candidate, now time.Time) map[string][]FacetValue {
	folder := q.folder()
	repos, folders, types, tags, authors, locks := tally{}, tally{}, tally{}, tally{}, tally{}, tally{}
	bySource, byChange := map[*source]int{}, map[*lastChange]int{}
	for i, c := range found {
		if i%1024 == 0 && ctx.Err() != nil {
			break
		}
		bySource[c.source]++
		byChange[c.source.lastChange(c.path)]++
		folders[folderBelow(c.path, folder)]++
		types[strings.ToLower(typeOf(c.path))]++
		locks[strconv.FormatBool(len(c.source.locks().of(c.path)) > 0)]++
		for _, tag := range c.source.tags().of(c.path) {
			tags[tag]++
		}
	}
	for s, count := range bySource {
		repos[s.name.String()] += count
	}
	delete(byChange, nil)
	for change, count := range byChange {
		authors[change.Author] += count
	}
	return map[string][]FacetValue{
		"repo": repos.values("repo", "", ""), "path": folders.values("path", "/", "/"), "type": types.values("type", "", ""),
		"tag": tags.values("tag", "", ""), "author": authors.values("author", "", ""), "locked": locks.values("locked", "", ""),
		"date": dateFacet(byChange, now),
	}
}

// folder returns how many folders deep the query's path filters lead from the top.
func (q *query) folder() (depth int) {
	for _, group := range q.groups {
		if len(group) == 1 && only(group, "path") && strings.HasPrefix(group[0].filter.value, "/") {
			depth = max(depth, strings.Count(group[0].filter.value, "/")-1)
		}
	}
	return depth
}

// folderBelow returns the folder of a path that is one deeper than depth, or "".
func folderBelow(path string, depth int) string {
	end := -1
	for range depth + 1 {
		i := strings.IndexByte(path[end+1:], '/')
		if i < 0 {
			return ""
		}
		end += i + 1
	}
	return path[:end]
}

type tally map[string]int

// values lists the most frequent. Those that differ only in case count as one, as they do for filters.
func (t tally) values(key, before, after string) []FacetValue {
	values, at := []FacetValue{}, map[string]int{"": -1}
	for value, count := range t {
		folded := strings.ToLower(value)
		if i, known := at[folded]; !known {
			at[folded], values = len(values), append(values, FacetValue{Value: value, Count: count})
		} else if i >= 0 {
			values[i].Value, values[i].Count = min(values[i].Value, value), values[i].Count+count
		}
	}
	slices.SortFunc(values, func(a, b FacetValue) int { return cmp.Or(b.Count-a.Count, strings.Compare(a.Value, b.Value)) })
	values = values[:min(len(values), maxFacetValues)]
	for i, v := range values {
		value := before + v.Value + after
		if strings.ContainsAny(value, ` "“„`) {
			value = `"` + value + `"`
		}
		values[i].Filter = key + ":" + value
	}
	return values
}

func dateFacet(byChange map[*lastChange]int, now time.Time) []FacetValue {
	values := []FacetValue{}
	add := func(name, key string, days int) {
		start := now.UTC().Truncate(24*time.Hour).AddDate(0, 0, -days)
		v := FacetValue{Value: name, Filter: key + ":" + start.Format(time.DateOnly)}
		for change, count := range byChange {
			if change.Time.Before(start) == (key == "before") {
				v.Count += count
			}
		}
		if v.Count > 0 {
			values = append(values, v)
		}
	}
	for _, age := range ages {
		add(age.name, "after", age.days)
	}
	add("older", "before", ages[len(ages)-1].days)
	return values
}
