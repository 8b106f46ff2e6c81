# Encodes rows for the search and the model that key_differences() and rule_ensemble() share.

# `data` is as for encode_columns(), and each of its parts has a `design`: its rows' `outcomes`,
# `weights` and `clusters`, any of which may be NULL. `columns` is as from search_columns().
#
# Columns go to the core in the order of their names, and labels in theirs, since order breaks ties.
# Any column named `last` follows them.
encode_for_fit <- function(data, columns, engine, call, last = NULL) {
  order <- order(columns$names %in% last, enc2utf8(text_key(columns$names)), method = "radix")
  cuts <- new_cuts(cut_for_search(data$parts, engine), labels = labels_in_order)
  encoded <- encode_columns(data, columns$names[order], cuts, engine, call)
  for (p in seq_along(data$parts)) {
    encoded$parts[[p]]$design <- data$parts[[p]]$design
  }
  c(encoded, list(
    ordered = vapply(encoded$schemes, has_order, NA),
    in_bodies = columns$in_bodies[order], in_heads = columns$in_heads[order]
  ))
}

new_design <- function(outcomes = NULL, weights = NULL, clusters = NULL) {
  list(outcomes = outcomes, weights = weights, clusters = clusters)
}

cut_for_search <- function(parts, engine) {
  rows <- without_columns(parts)
  function(distribution, scheme) {
    cut_few_values(distribution, scheme) %||%
      cpp_choose_cuts(distribution$values, rows, scheme$kind, engine)
  }
}

labels_in_order <- function(columns) {
  used <- unique(unlist(lapply(columns, used_labels)))
  ranked <- Filter(function(column) isTRUE(column$ordered), columns)
  orders <- unique(lapply(ranked, `[[`, "keys"))
  keys <- text_key(as.character(used))
  places <- if (length(orders) == 1) match(keys, orders[[1]]) else NA
  if (anyNA(places)) places <- enc2utf8(keys)
  as.character(used)[order(places, method = "radix")]
}
