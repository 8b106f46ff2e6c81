# Rules for reading: `age >= 30 & age < 45 & job == "nurse"` becomes
# "30 <= age < 45 and job = nurse". An empty body gives "". `value_labels` is a list, by column, of
# named codes. Names and values are cut to `longest` characters.
readable_rules <- function(rules, value_labels = NULL, longest = Inf) {
  rules <- drop_unused_terms(rules)
  terms <- rules$terms
  labelled <- text_key(names2(value_labels))
  column <- plain_text(terms$column, "[=<>]")
  value <- vapply(seq_along(column), function(i) {
    readable_values(terms$value[[i]], value_labels[match(terms$column[[i]], labelled)][[1]])
  }, "")
  column <- elide(column, longest)
  value <- elide(value, longest)
  words <- c(
    "==" = "=", "!=" = "is not", "%in%" = "is one of", "is.na" = "is missing", "!is.na" = "is known"
  )
  operator <- ifelse(terms$operator %in% names(words), words[terms$operator], terms$operator)
  operator[operator == "is one of" & lengths(terms$value) == 1] <- "="
  conditions <- trimws(paste(column, operator, value), "right")
  is_missing <- operator == "=" & vapply(terms$value, anyNA, NA)
  conditions[is_missing] <- paste(column[is_missing], "is missing")

  # A lower bound followed by an upper bound on the same column reads as one interval.
  term <- rules$term
  rule <- rule_of_use(rules)
  following <- c(term[-1], NA)
  opens <- which(
    operator[term] %in% c(">", ">=") & operator[following] %in% c("<", "<=") &
      terms$column[term] == terms$column[following] & rule == c(rule[-1], NA)
  )
  uses <- conditions[term]
  lower <- term[opens]
  uses[opens + 1] <- paste(value[lower], mirrored_operators[operator[lower]], uses[opens + 1])
  for (use in opens[operator[lower] == ">=" & operator[following[opens]] == "<="]) {
    one <- rounded_value(terms$value[[term[[use]]]], terms$value[[following[[use]]]])
    if (!is.null(one)) {
      uses[[use + 1]] <- paste(column[[term[[use]]]], "=", readable_values(one, NULL))
    }
  }
  # So do several labels that one column must not have.
  adds_label <- which(
    operator[term] == "is not" & operator[following] == "is not" &
      terms$column[term] == terms$column[following] & rule == c(rule[-1], NA)
  )
  for (use in adds_label) {
    uses[[use + 1]] <- paste(uses[[use]], "or", value[[following[[use]]]])
  }
  kept <- setdiff(seq_along(uses), c(opens, adds_label))
  cpp_join_runs(uses, kept, tabulate(rule[kept], length(rules$length)), " and ", "")
}

# The `body` and `head` of a table's rules, for reading.
readable_parts <- function(table, value_labels, longest = Inf) {
  lapply(parse_pairs(table$body, table$head), readable_rules, value_labels, longest)
}

readable_values <- function(values, labels) {
  text <- if (is.null(values)) {
    ""
  } else if (is.character(values)) {
    plain_text(values, if (length(values) > 1) ",")
  } else if (is_duration(values)) {
    readable_durations(values)
  } else if (is.numeric(values)) {
    readable_numbers(values)
  } else if (inherits(values, "POSIXct")) {
    format(values, usetz = TRUE, digits = 6)
  } else {
    format(values)
  }
  label <- match(values, labels)
  is_labelled <- !is.na(label)
  words <- plain_text(names2(labels))
  text[is_labelled] <- tell_apart(words[label[is_labelled]], text[is_labelled], among = words)
  toString(text)
}

# The one value that two bounds are rounded copies of, in the digits that they share, or else NULL.
rounded_value <- function(low, high) {
  kind <- value_kind(low)
  if (!kind %in% c("number", "duration") || value_kind(high) != kind) {
    return(NULL)
  }
  ends <- c(plain_numbers(low), plain_numbers(high))
  is_zero <- ends[[1]] <= 0 && ends[[2]] >= 0 && all(abs(ends) <= 1e-13)
  are_close <- isTRUE(ends[[2]] - ends[[1]] <= min(2e-7 * abs(ends[[2]]), 0.5))
  rounded <- lapply(15:6, function(digits) signif(ends, digits))
  shared <- if (is_zero) 0 else if (are_close) Find(function(x) x[[1]] == x[[2]], rounded)[1]
  if (kind == "number" || is.null(shared)) shared else new_duration(shared, is_clock(low))
}

# Different numbers never look alike, whatever the session's options.
readable_numbers <- function(x) {
  text <- rep("NA", length(x))
  text[!is.na(x)] <- number_text(x[!is.na(x)])
  is_whole <- !is.na(x) & x == trunc(x) & x != 0 & abs(x) < 1e19
  replace(text, is_whole, sprintf("%.0f", as.double(x[is_whole])))
}

# Text as typed, quoted only where it could otherwise be misread.
plain_text <- function(x, ambiguous = NULL) {
  pattern <- paste(c("^$|^\\s|\\s$|[[:cntrl:]]|^NA$| and ", ambiguous), collapse = "|")
  quoted <- grepl(pattern, x)
  x[quoted] <- string_text(x[quoted])
  x
}
