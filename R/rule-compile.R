# Prepares parsed rules for matching against one frame. Each column is encoded with just the levels
# that the rules tell apart, and each term becomes ranges of those levels. Returns the encoded
# `columns`, and the `rules` as the core reads them.
compile_rules <- function(parsed, frame, arg, call) {
  names <- unique(parsed$column)
  positions <- find_rule_columns(names, frame, arg, call)
  term_column <- match(parsed$column, names)
  terms_by_column <- split(seq_along(term_column), term_column)
  bounds <- vector("list", length(term_column))
  columns <- vector("list", length(names))
  for (i in seq_along(names)) {
    terms <- terms_by_column[[i]]
    column <- read_column(.subset2(frame, positions[[i]]), names[[i]], arg, call)
    refuse <- refuser(names[[i]], arg, call)
    compiled <- compile_column(column, parsed$operator[terms], parsed$value[terms], refuse)
    columns[[i]] <- compiled$column
    bounds[terms] <- compiled$bounds
  }
  rules <- c(list(column = term_column, bounds = bounds), parsed[c("rule", "term", "n_rules")])
  list(columns = columns, rules = rules)
}

find_rule_columns <- function(names, frame, arg, call) {
  positions <- match(names, text_key(names(frame)))
  if (anyNA(positions)) {
    stop_druid(
      "The rules use {.val {names[is.na(positions)]}}, but {.arg {arg}} has no such column{?s}.",
      "missing_column", call
    )
  }
  positions
}

refuser <- function(name, arg, call) {
  function(problem) {
    stop_druid("Column {.val {name}} of {.arg {arg}} {problem}.", "column_types", call)
  }
}

compile_column <- function(column, operators, values, refuse) {
  needs_order <- any(operators %in% c("<", "<=", ">", ">="))
  literals <- comparable_values(values, column, needs_order)
  if (is.null(literals)) {
    if (!is_blank(column)) refuse(describe_mismatch(column, values))
    # A column with no values is read as logical, whatever it was meant to hold.
    column <- list(kind = "number", values = rep(NA_real_, length(column$values)))
    literals <- ifelse(unlist(lapply(values, is.na)), NA_real_, 0)
  }
  if (column$kind == "text") {
    labels <- text_key(column$labels)
    distinct <- unique(if (needs_order) labels else literals)
    distinct <- distinct[!is.na(distinct)]
    # After the named labels come one level for all others and one for NA as a factor's level.
    n_levels <- length(distinct) + 2L
    slot_levels <- match(labels, distinct, nomatch = n_levels - 1L)
    slot_levels[is.na(labels)] <- n_levels
    encoded <- encoded_column(column$values, c(slot_levels, NA), n_levels)
    levels <- match(literals, distinct)
  } else {
    points <- sort(unique(literals))
    n_levels <- 2L * length(points) + 1L
    encoded <- encoded_column(column$values, c(seq_len(n_levels), NA), n_levels, points)
    levels <- 2L * match(literals, points)
  }
  levels[is.na(literals)] <- n_levels + 1L
  levels <- vctrs::vec_chop(levels, run_indices(lengths(values)))
  bounds <- Map(term_bounds, operators, levels, n_levels, column$kind == "text")
  list(column = encoded, bounds = bounds)
}

run_indices <- function(lengths) {
  Map(function(end, n) end - n + seq_len(n), cumsum(lengths), lengths)
}

# The terms' values, end to end, as the column holds them; NULL if they cannot be compared with it.
comparable_values <- function(values, column, needs_order) {
  values <- lapply(values, comparable_value, kind = column$kind)
  unordered <- needs_order && column$kind == "text" && !isTRUE(column$ordered)
  if (!unordered && !any(vapply(values, is.null, NA))) unlist(values)
}

# Follows R's own coercions, except those that would compare numbers as text.
comparable_value <- function(value, kind) {
  value_is <- if (all(is.na(value))) kind else value_kind(value)
  if (kind == "text") {
    if (!value_is %in% c("date", "time")) text_key(as.character(value))
  } else if (value_is == kind || all(c(value_is, kind) %in% c("logical", "number"))) {
    as.double(value)
  } else if (value_is == "text" && kind %in% c("logical", "date")) {
    read <- if (kind == "date") as.Date(value, "%Y-%m-%d") else match(value, c(FALSE, TRUE)) - 1
    if (identical(is.na(read), is.na(value))) as.double(read)
  }
}

describe_mismatch <- function(column, values) {
  bad <- Filter(function(value) is.null(comparable_value(value, column$kind)), values)
  if (length(bad) == 0) {
    return("holds text with no order, but a rule compares it by size")
  }
  sprintf(
    "holds %s, but a rule compares it with %s",
    describe_kind(column$kind), describe_kind(value_kind(bad[[1]]))
  )
}

# Pairs of bounds on levels counted from 0, where `n_levels` is a missing cell. `at` counts from 1.
term_bounds <- function(operator, at, n_levels, has_na_level) {
  if (anyNA(at) && operator != "%in%") {
    # An ordered factor lacks the value.
    return(if (operator == "!=") c(0L, n_levels) else integer())
  }
  switch(operator,
    "==" = c(at - 1L, at),
    "!=" = c(0L, at - 1L, at, n_levels),
    "<" = c(0L, at - 1L),
    "<=" = c(0L, at),
    ">" = c(at, n_levels - has_na_level),
    ">=" = c(at - 1L, n_levels - has_na_level),
    "is.na" = c(n_levels, n_levels + 1L),
    "!is.na" = c(0L, n_levels),
    "%in%" = {
      at <- sort(unique(c(at, if (has_na_level && (n_levels + 1L) %in% at) n_levels)))
      c(rbind(at - 1L, at))
    }
  )
}
