# The words of key_differences(), for a reader who has never heard of a rule.

# Columns by their variable labels. A label that two of them share keeps the name beside it.
column_words <- function(names, record) {
  labels <- record$variable_labels
  words <- tell_apart(as.character(labels), names(labels))
  own <- words[match_text(names, names2(labels))]
  replace(own, is.na(own), names[is.na(own)])
}

rule_words <- function(text, record, longest = Inf) {
  rules <- parse_rules(text)
  rules$terms$column <- column_words(rules$terms$column, record)
  value_labels <- record$value_labels
  names(value_labels) <- column_words(names2(value_labels), record)
  readable_rules(rules, value_labels, longest)
}

# The record, with its `by` column under its variable label.
labelled_record <- function(record) {
  if (!is.null(record$by)) record$by <- column_words(record$by, record)
  record
}

format_values <- function(values, record) {
  if (has_shares(record)) {
    return(format_shares(values))
  }
  format_figure(values, telling_digits(values, 0))
}

# The significant digits that reach the size of the gap between figures, and some `more`.
telling_digits <- function(x, more = 1) {
  x <- x[is.finite(x)]
  needed <- if (length(unique(x)) > 1) ceiling(log10(max(abs(x)) / diff(range(x))))
  min(max(needed + more, 3), 10)
}

effect_name <- function(record) {
  switch(record$outcome$loss, logistic = "odds ratio", poisson = "ratio", squared = "difference")
}

format_effect <- function(interval, record) {
  ends <- c(interval$effect, interval$lower, interval$upper)
  if (!all(is.finite(ends))) {
    return("too few events to estimate")
  }
  text <- if (is_ratio(record) && all(ends > 0.05 & ends < 100)) {
    sprintf("%.*f", telling_digits(ends) - 1, ends)
  } else {
    format_figure(ends, telling_digits(ends))
  }
  sprintf("%s (%s to %s)", text[[1]], text[[2]], text[[3]])
}

describe_populations <- function(record) {
  record <- labelled_record(record)
  if (length(record$sizes) == 2) {
    return(describe_pair(record))
  }
  ends <- unique(format_count(range(record$sizes)))
  sprintf(
    "%d %s, of %s rows each", length(record$sizes),
    if (is_named_by_column(record)) paste("values of", plain_text(record$by)) else "populations",
    paste(ends, collapse = " to ")
  )
}

describe_design <- function(record) {
  c(
    describe_sample(record),
    if (!is.null(record$weights)) {
      sprintf(
        "Figures are weighted by %s; counts are of rows.",
        plain_text(column_words(record$weights, record))
      )
    },
    if (!is.null(record$clusters)) {
      sprintf(
        "Tests allow for %s of %s.", count_of(record$n_clusters, "cluster"),
        plain_text(column_words(record$clusters, record))
      )
    },
    if (sum(record$n_missing_outcomes) > 0) {
      sprintf(
        "Left out, for a missing outcome: %s rows.",
        paste(format_count(record$n_missing_outcomes), collapse = " and ")
      )
    }
  )
}

# No statistic can be larger than the number of clusters.
has_too_few_clusters <- function(record) {
  least_p <- stats::pchisq(record$n_clusters %||% Inf, 1, lower.tail = FALSE)
  isTRUE(least_p * record$n_tests >= record$alpha)
}

# The gap in a trait that half of the rows have, which the search would find four times in five.
describe_blind_spot <- function(record) {
  sizes <- record$effective_sizes
  tests <- max(record$n_tests, 1, na.rm = TRUE) * if (length(sizes) > 2) 2 * length(sizes) else 1
  z <- stats::qnorm(record$alpha / 2 / tests, lower.tail = FALSE) + stats::qnorm(0.8)
  gap <- z * sqrt((1 / min(sizes) + 1 / (sum(sizes) - min(sizes))) / 4)
  if (gap > 0.7) {
    return("With so few rows, even a very large difference could have been missed.")
  }
  paste0(
    sprintf(
      paste(
        "A gap of under about %s percentage points in a common trait could have been missed,",
        "or a larger one within a part of the rows"
      ),
      format_figure(100 * gap, 1 + (gap >= 0.01))
    ),
    if (!is.null(record$clusters)) " or in a trait that whole clusters share", "."
  )
}

describe_limits <- function(record) {
  columns <- record$column_figures
  hidden <- columns$column[columns$status == "hidden"]
  c(
    if (length(hidden) > 0) {
      sprintf(
        "%s only once these are allowed for: %s.",
        if (length(hidden) == 1) "One column differs" else "Some columns differ",
        list_words(plain_text(column_words(hidden, record)))
      )
    },
    if (!is.null(record$n_searched)) {
      sprintf(
        paste(
          "So many columns differ that the search and its tests used a random %s. The shares",
          "are of all rows."
        ),
        count_of(record$n_searched, "row")
      )
    },
    if (!record$crosses_all_pairs) {
      paste(
        "There were too many columns to pair them all; those that differ most alone were",
        "paired with the rest."
      )
    }
  )
}

differences_header <- function(record, numbers) {
  n <- nrow(record$table)
  if (n == 0) {
    return(c(
      sprintf("No significant difference: %s.", describe_populations(record)),
      describe_design(record),
      if (has_too_few_clusters(record)) {
        "These are too few clusters for any difference to be significant."
      } else if (is.na(record$n_tests)) {
        "No column has two values to compare."
      } else {
        describe_blind_spot(record)
      }
    ))
  }
  found <- count_of(n, "key difference")
  no_more <- if (is.null(record$sample)) "No further one is." else "The sample shows no other."
  separates <- vapply(record$details, `[[`, NA, "separates")
  c(
    sprintf(
      "%s: %s.", if (length(numbers) == n) found else paste(length(numbers), "of", found),
      describe_populations(record)
    ),
    describe_design(record),
    paste0(
      if (n == 1) "It is significant" else "Each is significant even given those found before it",
      sprintf(" (p < %s, allowing for the search). ", format_figure(record$alpha)),
      if (record$has_more) describe_more(record, "More") else no_more
    ),
    if (!all(separates) && length(numbers) == n) describe_separation(record, separates)
  )
}

describe_more <- function(record, subject) {
  paste0(subject, " remain", if (record$n < most_findings) ": raise `n` to see them", ".")
}

describe_separation <- function(record, separates) {
  subject <- if (length(separates) == 1) "it tells" else "they tell"
  sprintf(
    "Given %s, %s which is which %s of the time (in these data; a guess gets 50%%).",
    if (length(record$sizes) == 2) "a row of each" else "a row of one and a row of the rest",
    if (any(separates)) "what was not set aside tells" else subject,
    format_share(record$auc)
  )
}

# The other way round: which population the rows that have the head belong to.
describe_hits <- function(finding, record) {
  inside <- finding$inside
  k <- which.max(inside[, "value"])
  record <- labelled_record(record)
  hits <- inside[, "mass"] * inside[, "value"]
  shares <- format_shares(
    c(hits[[k]] / sum(hits, na.rm = TRUE), inside[[k, "mass"]] / sum(inside[, "mass"]))
  )
  is_partial <- any(inside[, "cases"] < finding$rows)
  sprintf(
    "%s, of which %s %s %s, against %s %s.", count_of(sum(inside[, "hits"]), "row"), shares[[1]],
    if (is_named_by_column(record)) "have" else "are in", population_labels(record)[[k]],
    shares[[2]],
    if (finding$length > 0 || is_partial) {
      sprintf(
        "of the %s%s", format_count(sum(inside[, "cases"])),
        if (is_partial) " where it is known" else " there"
      )
    } else {
      "overall"
    }
  )
}

describe_standouts <- function(finding, record) {
  values <- finding$inside[, "value"]
  shares <- format_shares(values)
  names <- short_population_labels(record)
  # A bare number would read as a count.
  if (any(grepl("^[-0-9.]+$", names))) names <- population_labels(labelled_record(record))
  named <- sprintf("%s (%s)", names, shares)
  out <- standing_out(finding, record)
  if (length(out) == 0) {
    return(sprintf("From %s to %s.", named[[which.min(values)]], named[[which.max(values)]]))
  }
  rest <- replace(values, out, NA)
  sprintf(
    "%s out from the other %d (%s).",
    paste(list_words(named[out]), if (length(out) == 1) "stands" else "stand"), sum(!is.na(rest)),
    paste(unique(shares[c(which.min(rest), which.max(rest))]), collapse = " to ")
  )
}

describe_elsewhere <- function(finding, record) {
  values <- finding$outside[, "value"]
  if (finding$length == 0 || anyNA(values[compared_ends(values)]) || sum(!is.na(values)) < 2) {
    return(NULL)
  }
  shares <- format_values(values, record)
  if (length(values) == 2) {
    sprintf("In other rows: %s against %s", shares[[1]], shares[[2]])
  } else {
    sprintf("In other rows: %s to %s", shares[[which.min(values)]], shares[[which.max(values)]])
  }
}

difference_note <- function(finding, record) {
  paste(
    c(
      if (length(record$sizes) == 2) {
        describe_hits(finding, record)
      } else {
        describe_standouts(finding, record)
      },
      sprintf("%s.", describe_elsewhere(finding, record)),
      if (finding$separates) "This column tells them apart alone, so it was set aside."
    ),
    collapse = " "
  )
}

# What is printed of some findings: the `header`; a `title`, `figures` and a `note` for each; what
# to call the titles, as `heading`; and the `footer`.
page_of <- function(x) {
  record <- record_of(x)
  numbers <- finding_numbers(x)
  details <- record$details[numbers]
  page <- if (is.null(record$outcome)) differences_page else segments_page
  c(page(x, record, numbers, details), list(numbers = numbers))
}

finding_titles <- function(x, record, longest = Inf) {
  words <- rule_words(c(x$body, if (is.null(record$outcome)) x$head), record, longest)
  body <- words[seq_len(nrow(x))]
  if (!is.null(record$outcome)) {
    return(replace(body, !nzchar(body), "All rows"))
  }
  paste0(ifelse(nzchar(body), paste0("Where ", body, ": "), ""), words[nrow(x) + seq_len(nrow(x))])
}

# A column of text for each population, or for the lowest and the highest of many.
population_figures <- function(values, record, format) {
  most_columns <- 4
  names <- short_population_labels(record)
  is_many <- length(names) > most_columns
  cells <- vapply(values, function(own) {
    format(own)[if (is_many) c(which.min(own), which.max(own), NA)[1:2] else TRUE]
  }, character(if (is_many) 2 else length(names)))
  set_names(
    lapply(seq_len(nrow(cells)), function(k) cells[k, ]),
    if (is_many) c("lowest", "highest") else names
  )
}

differences_page <- function(x, record, numbers, details) {
  shares <- population_figures(
    lapply(details, function(own) own$inside[, "value"]), record, format_shares
  )
  if (length(record$sizes) == 2) {
    shares[] <- Map(function(share, hits) {
      paste(share, format(sprintf("(%s)", format_count(hits)), justify = "right"))
    }, shares, list(x$hits1, x$hits2))
  }
  list(
    header = differences_header(record, numbers),
    heading = if (length(record$sizes) == 2) {
      "Share (and number) of rows with"
    } else {
      "Share of rows with"
    },
    title = finding_titles(x, record), figures = c(shares, list(p = format_p(x$p_adjusted))),
    note = vapply(details, difference_note, "", record), footer = describe_limits(record)
  )
}
