// Package collect holds the loops over slices that package slices lacks.
package collect

import (
	"cmp"
	"slices"
)

// Map returns what convert makes of each item.
func Map[T, R any](items []T, convert func(T) R) []R {
	results := make([]R, len(items))
	for i, item := range items {
		results[i] = convert(item)
	}
	return results
}

// Filter returns the items for which keep holds, or nil if there are none.
func Filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// FlatMap joins the lists that expand makes of each item.
func FlatMap[T, R any](items []T, expand func(T) []R) []R {
	return slices.Concat(Map(items, expand)...)
}

// Set returns the keys that the items have.
func Set[T any, K comparable](items []T, key func(T) K) map[K]bool {
	set := map[K]bool{}
	for _, item := range items {
		set[key(item)] = true
	}
	return set
}

// Distinct returns each item once, in the order of first appearance.
func Distinct[T comparable](items []T) []T { return DistinctBy(items, func(item T) T { return item }) }

// DistinctBy returns the first item with each key, in their order.
func DistinctBy[T any, K comparable](items []T, key func(T) K) []T {
	seen := map[K]bool{}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool {
		k := key(item)
		known := seen[k]
		seen[k] = true
		return known
	})
}

// SortedSet returns each item of the lists once, in ascending order.
func SortedSet[T cmp.Ordered](lists ...[]T) []T {
	items := slices.Concat(lists...)
	slices.Sort(items)
	return slices.Compact(items)
}

// GroupBy returns the items that share a key, in the order in which the keys first appear.
func GroupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		i, seen := index[k]
		if !seen {
			i, index[k] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

// Index lists each item under each of its keys.
func Index[T any, K comparable](items []T, keys func(T) []K) map[K][]T {
	index := map[K][]T{}
	for _, item := range items {
		for _, key := range keys(item) {
			index[key] = append(index[key], item)
		}
	}
	return index
}

// Walk calls visit once with each item that can be reached from some, depth first,
// and returns them all. visit returns those that its item leads to.
func Walk[T comparable](from []T, visit func(T) []T) map[T]bool {
	reached := map[T]bool{}
	var walk func([]T)
	walk = func(items []T) {
		for _, item := range items {
			if !reached[item] {
				reached[item] = true
				walk(visit(item))
			}
		}
	}
	walk(from)
	return reached
}
