# The text of the conjunctions that the core's search `found`, with conditions in the order of
# `names`. All but a few of many labels are written by those few, with `!=`.
found_rule_text <- function(found, schemes, names) {
  if (length(found$column) == 0) {
    return(rep("TRUE", length(found$length)))
  }
  used <- schemes[found$column]
  others <- Map(labels_left_out, used, found$bounds)
  is_negated <- lengths(others) > 0
  # Each label that is left out becomes a condition of its own.
  bounds <- lapply(found$bounds, list)
  bounds[is_negated] <- lapply(others[is_negated], lapply, `-`, 1:0)
  n_pieces <- lengths(bounds)
  pieces <- level_rules(schemes, list(
    column = rep(found$column, n_pieces), bounds = unlist(bounds, recursive = FALSE),
    item = seq_len(sum(n_pieces)), length = n_pieces
  ))
  pieces$terms$operator[pieces$term[is_negated[rule_of_use(pieces)]]] <- "!="
  rule <- rep(seq_along(found$length), found$length)
  items <- found$item[order(rule, match(scheme_names(used), names)[found$item])]
  cpp_join_runs(rule_text(pieces), items, found$length, " & ", "TRUE")
}

# The levels that a long list of labels lacks, if they are fewer.
labels_left_out <- function(scheme, bounds) {
  most_listed <- 4
  # To R, a factor's NA level differs from every label.
  is_plain <- scheme$kind == "text" && !isTRUE(scheme$has_na_level) && !has_order(scheme) &&
    length(scheme$spellings) == scheme$n_values
  if (!is_plain || length(listed <- levels_within(bounds)) <= most_listed) {
    return(NULL)
  }
  others <- setdiff(seq_len(scheme$n_values), listed)
  if (2 * length(others) < length(listed)) others
}
