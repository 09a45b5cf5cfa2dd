// Package index finds files by their names and their text.
//
// Each node keeps one bleve index on its local disk. A document stands for one
// version of one file on a repository's default branch. It holds the file's
// terms and nothing else: phrases are checked against git, and fragments are
// cut from it. A position is the commit that a repository's documents amount
// to. It is written in the same batch as they are, and reads "unknown" while
// a catch-up of several batches is under way, so a crash at any moment leaves
// an index that knows what it has.
//
// The index is disposable. When it is missing, damaged or of another schema
// it is built again in the background. A search first brings the repositories
// that it covers up to the present; if that takes too long it answers with
// what there is, and says so.
//
// # Queries
//
// Every query is valid. It is a list of words and "quoted phrases", all of
// which must occur in a file's path or text, in any case and with or without
// accents. A word matches a whole word or parts of an identifier: request and
// HTTPRequest both find parseHTTPRequest. Punctuation must occur as written,
// and a query of nothing else finds nothing. Scripts that are written without
// spaces match anywhere. Files whose names match come first.
package index
