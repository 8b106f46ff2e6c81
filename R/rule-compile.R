# Prepares rules for matching: encodes `data` so that their literals are told apart, and gives each
# term as a condition on those levels. See as_compiled() in src/bindings.h.
compile_rules <- function(rules, data, engine, call, names = unique(rules$terms$column),
                          cuts = literal_cuts(rules)) {
  compiled <- encode_columns(data, names, cuts, engine, call)
  terms <- rules$terms
  compiled$column <- match_text(terms$column, names)
  compiled$bounds <- vector("list", length(terms$column))
  for (own in vctrs::vec_group_loc(compiled$column)$loc) {
    i <- compiled$column[[own[[1]]]]
    columns <- lapply(compiled$parts, function(part) part$table$columns[[i]])
    refuse <- refuser(columns, names[[i]], lapply(compiled$parts, `[[`, "arg"), call)
    compiled$bounds[own] <- column_bounds(compiled$schemes[[i]], lapply(terms, `[`, own), refuse)
  }
  with_rules(compiled, rules)
}

# `compiled` for other rules, which have the same terms. Several follow one another.
with_rules <- function(compiled, ...) {
  compiled$item <- unlist(lapply(list(...), `[[`, "term"), use.names = FALSE)
  compiled$length <- unlist(lapply(list(...), `[[`, "length"), use.names = FALSE)
  compiled
}

# Cuts at the literals of `rules`, and wherever the `coarser` cuts fall.
literal_cuts <- function(rules, coarser = NULL) {
  # Looked up once for each column, of which there can be thousands.
  columns <- vctrs::vec_split(rules$terms$value, text_key(rules$terms$column))
  values <- utils::hashtab()
  Map(utils::sethash, list(values), columns$key, columns$val)
  literals <- function(name, kind, units = NULL) {
    known_literals(utils::gethash(values, text_key(name), list()), kind, units)
  }
  new_cuts(
    cut_at_literals(literals, coarser$numbers), "as_is", coarser$labels %||% all_labels, literals,
    coarser$least_rows
  )
}

# A column with no values is never refused: it is read as logical, whatever it was meant to hold.
refuser <- function(columns, name, args, call) {
  function(problem) {
    arg <- unlist(args[!vapply(columns, is_blank, NA)])
    if (length(arg) > 0) {
      stop_druid("Column {.val {name}} of {.arg {arg[[1]]}} {problem}.", "column_types", call)
    }
  }
}

order_operators <- c("<", "<=", ">", ">=")

# The values of one column's `terms`, end to end, as it holds them. NULL if they do not fit it.
comparable_literals <- function(scheme, terms, refuse) {
  literals <- lapply(terms$value, comparable_value, scheme$kind, scheme$units)
  bad <- terms$kind[vapply(literals, is.null, NA)]
  is_unordered <- scheme$kind == "text" && is.null(scheme$orders)
  if (length(bad) > 0) {
    kinds <- c(describe_kind(scheme$kind), describe_kind(bad[[1]]))
    if (scheme$kind == "duration" && is.null(scheme$units)) kinds[[1]] <- "durations in two units"
    refuse(sprintf("holds %s, but a rule compares it with %s", kinds[[1]], kinds[[2]]))
  } else if (is_unordered && any(terms$operator %in% order_operators)) {
    refuse("holds text with no order, but a rule compares it by size")
  } else {
    unlist(literals)
  }
}

known_literals <- function(values, kind, units = "secs") {
  literals <- unique(unlist(lapply(values, comparable_value, kind, units)))
  literals[!is.na(literals)]
}

# Follows R's own coercions, except those that would compare numbers as text. A plain number is in
# the `units` of a column of durations, which are NULL if two frames differ in them.
comparable_value <- function(value, kind, units = NULL) {
  value_is <- if (all(is.na(value))) kind else value_kind(value)
  if (kind == "text") {
    if (!value_is %in% c("date", "time", "duration")) text_key(as.character(value))
  } else if (kind == "duration" && value_is == "number") {
    if (!is.null(units)) value * unit_seconds[[units]]
  } else if (value_is == kind || all(c(value_is, kind) %in% c("logical", "number"))) {
    as.double(unclass(value))
  } else if (value_is == "text" && kind %in% c("logical", "date")) {
    read <- if (kind == "date") as.Date(value, "%Y-%m-%d") else match(value, c(FALSE, TRUE)) - 1
    if (identical(is.na(read), is.na(value))) as.double(read)
  }
}

# Each term's bounds. After the `n` levels of values come a factor's NA level, and missing cells.
column_bounds <- function(scheme, terms, refuse) {
  n <- scheme$n_values
  literals <- comparable_literals(scheme, terms, refuse)
  is_missing <- is.na(literals %||% unlist(terms$value))
  # The number of levels below each literal, and up to it.
  if (is.null(literals)) {
    below <- up_to <- integer(length(is_missing))
  } else if (scheme$kind == "logical") {
    below <- (literals > 0) + (literals > 1)
    up_to <- (literals >= 0) + (literals >= 1)
  } else {
    up_to <- match(literals, scheme$labels %||% scheme$points, 0L) * (1L + (scheme$kind != "text"))
    below <- up_to - (up_to > 0)
  }
  below[is_missing] <- n
  up_to[is_missing] <- n + 2L
  ends <- cumsum(lengths(terms$value))
  lapply(seq_along(ends), function(t) {
    operator <- terms$operator[[t]]
    at <- ends[[t]] + 1L - seq_along(terms$value[[t]])
    if (!is.null(scheme$orders) && operator %in% order_operators && !is.null(literals)) {
      return(ordered_bounds(scheme, operator, literals[[at]], refuse))
    }
    term_bounds(operator, below[at], up_to[at], n)
  })
}

term_bounds <- function(operator, below, up_to, n) {
  switch(operator,
    "==" = c(below, up_to),
    "!=" = c(0L, below, up_to, n + 1L),
    "<" = c(0L, below),
    "<=" = c(0L, up_to),
    ">" = c(up_to, n),
    ">=" = c(below, n),
    "is.na" = c(n + 1L, n + 2L),
    "!is.na" = c(0L, n + 1L),
    "%in%" = sort.int(c(rbind(below, up_to)[, !duplicated(replace(up_to, below == up_to, 0L))]))
  )
}

# A factor that lacks the `label` has no level below or above it.
ordered_bounds <- function(scheme, operator, label, refuse) {
  holding <- lapply(scheme$orders, function(labels) {
    labels[which(match.fun(operator)(seq_along(labels), match(label, labels)))]
  })
  if (any(unlist(Map(setdiff, scheme$orders, holding)) %in% unlist(holding))) {
    refuse("has other levels, or another order, in the other frame, but a rule compares it by size")
  }
  levels <- which(scheme$labels %in% unlist(holding))
  c(rbind(levels - 1L, levels))
}
