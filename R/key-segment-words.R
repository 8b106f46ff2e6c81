# The words of key_differences() with an outcome.

outcome_words <- function(record) {
  if (has_shares(record)) {
    rule_words(record$table$head[[1]], record)
  } else {
    paste("Mean", plain_text(column_words(record$outcome$name, record)))
  }
}

columns_with <- function(record, status) {
  columns <- record$column_figures
  plain_text(column_words(columns$column[columns$status == status], record))
}

# The columns that do most to move the raw gap to the adjusted one.
responsible_columns <- function(record) {
  estimates <- record$details[[1]]$estimates[, "value"]
  columns <- record$column_figures
  parts <- columns$contribution * sign(estimates[["raw"]] - estimates[["adjusted"]])
  order <- order(-parts)[seq_len(sum(parts > 0))]
  is_needed <- cumsum(parts[order]) - parts[order] < 0.8 * sum(parts[order])
  plain_text(column_words(columns$column[order[is_needed]], record))
}

verdict <- function(gap, is_significant) {
  sprintf(
    if (is_significant) "Chance is unlikely to explain %s." else "Chance could explain %s.", gap
  )
}

describe_overall <- function(record) {
  overall <- record$details[[1]]
  raw <- effect_interval(overall, "raw", record)
  is_significant <- c(record$table$p_value[[1]], record$table$p_adjusted[[1]]) < record$alpha
  if (length(columns_with(record, "adjusted for")) == 0) {
    return(verdict("the gap", is_significant[[1]]))
  }
  values <- overall$estimates[, "value"]
  share_left <- values[["adjusted"]] / values[["raw"]]
  cause <- list_words(responsible_columns(record), 4)
  change <- if (length(cause) == 0 || !is.finite(share_left)) {
    NULL
  } else if (all(is_significant) && share_left < 0) {
    sprintf("Allowing for %s reverses the gap.", cause)
  } else if (is_significant[[1]] && share_left < 0.5) {
    sprintf(
      if (is_significant[[2]]) {
        "Allowing for %s removes most of the gap."
      } else {
        "Allowing for %s removes the gap: chance could explain what is left."
      },
      cause
    )
  } else if (is_significant[[2]] && !is_significant[[1]] && (share_left < 0 || share_left > 2)) {
    sprintf("A gap appears on allowing for %s.", cause)
  }
  paste(
    sprintf("Before adjustment: %s.", format_effect(raw, record)),
    change %||% verdict("the adjusted gap", is_significant[[2]])
  )
}

segment_note <- function(finding, record) {
  if (finding$length == 0) {
    return(describe_overall(record))
  }
  elsewhere <- format_effect(effect_interval(finding, "elsewhere", record), record)
  paste(c(
    sprintf(
      "%s and %s rows.", format_count(finding$inside[[1, "cases"]]),
      format_count(finding$inside[[2, "cases"]])
    ),
    sprintf("%s, %s %s.", describe_elsewhere(finding, record), effect_name(record), elsewhere),
    if (is_reversal(finding, record)) "A reversal: here the gap runs the other way."
  ), collapse = " ")
}

describe_adjustment <- function(record) {
  adjusted <- columns_with(record, "adjusted for")
  names <- short_population_labels(record)
  c(
    sprintf(
      "The %s is %s %s %s, with a %s interval%s.", effect_name(record), names[[1]],
      if (is_ratio(record)) "over" else "less", names[[2]], format_percent(1 - record$alpha),
      if (length(adjusted) > 0) {
        paste(", adjusted for", list_words(adjusted, 6, "other columns"))
      } else {
        ""
      }
    ),
    if (length(apart <- columns_with(record, "separates")) > 0) {
      sprintf("Set aside, for telling the two apart alone: %s.", list_words(apart))
    },
    if (length(left <- columns_with(record, "no room")) > 0) {
      sprintf("The rows are too few to adjust fully for %s.", list_words(left, 4, "other columns"))
    }
  )
}

describe_segments <- function(record) {
  n <- nrow(record$table) - 1
  if (record$max_length == 0 || (n == 0 && is.na(record$n_tests))) {
    "No segment was searched."
  } else if (n == 0 && !record$has_more) {
    if (isTRUE(record$sample$n_dropped > 0)) {
      "No segment of the sample held in the other rows."
    } else if (has_too_few_clusters(record)) {
      "These are too few clusters for any segment to be significant."
    } else {
      paste(
        if (is.null(record$sample)) "In no segment" else "In no segment of the sample",
        "does the gap differ significantly from the gap elsewhere; a small segment or a modest",
        "difference could have been missed."
      )
    }
  } else {
    paste(
      if (n > 0) {
        paste(
          "A segment is shown where the gap differs significantly from the gap elsewhere,",
          "which its p tests. That p, and its intervals, allow for the search."
        )
      },
      if (record$has_more) describe_more(record, "More segments")
    )
  }
}

segments_page <- function(x, record, numbers, details) {
  values <- lapply(details, function(own) own$inside[, "value"])
  effects <- vapply(
    details, function(own) format_effect(effect_interval(own, "adjusted", record), record), ""
  )
  list(
    header = c(
      sprintf("%s: %s.", outcome_words(record), describe_populations(record)),
      describe_design(record),
      describe_adjustment(record)
    ),
    heading = "", title = finding_titles(x, record),
    figures = c(
      population_figures(values, record, function(own) format_values(own, record)),
      set_names(list(effects, format_p(x$p_adjusted)), c(effect_name(record), "p"))
    ),
    note = vapply(details, segment_note, "", record),
    footer = c(describe_segments(record), describe_limits(record))
  )
}
