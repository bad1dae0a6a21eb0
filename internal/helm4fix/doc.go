// Package helm4fix undoes the changes that Helm 4 makes to values around a
// post-renderer. Its functions are pure.
//
// Helm 4 parses and encodes the stream with kyaml twice: a first pass before
// the post-renderer, and a second pass after it. A pass can do this damage:
//
//   - A folded (>) scalar with a more-indented line gains or loses line breaks.
//   - A block scalar that ends a document loses the newline that Helm would
//     have put after the document.
//   - An empty value in flow style, and a scalar with the tag "!", change type.
//   - Metadata or annotations that are an alias or are inherited are replaced,
//     and an alias of the annotations gains Helm's filename annotation.
//   - Of two annotations keys in one map, an empty one is dropped.
//   - kyaml's own annotations are copied or dropped.
//   - A List is replaced by its items, so what Helm reads from it is lost.
//
// [Restore] undoes the first pass with the help of a plain render, and
// [RestoreFromStream] as far as it can without one. [MayBeDamaged] and
// [Sources] tell when there is nothing to undo. [Protect] guards against the
// second pass.
package helm4fix
