# Sentences that say what a rule table is, how far to trust it, and where to look next. A summary
# shows no words for the evidence, and lists the columns that differ itself.
rule_header <- function(rules, is_summary = FALSE) {
  record <- record_of(rules)
  is_search <- record$origin == "search"
  c(
    sprintf("%s: %s.", describe_size(rules, record), describe_pair(record, record$rows)),
    if (is_search) paste(describe_thresholds(record), describe_depth(record)),
    if (nrow(rules) > 0) {
      describe_evidence(rules, record, is_summary)
    } else {
      describe_emptiness(record)
    },
    if (!is_search) describe_directions(rules, record),
    if (!is_search && nrow(rules) > 0) describe_correction(record),
    if (isTRUE(record$is_from_format_1)) describe_format_1(record),
    if (is_search) describe_next_steps(rules, record, is_summary)
  )
}

describe_size <- function(rules, record) {
  kind <- if (is.null(record$folded)) record$keep %||% "evaluated" else "distinct"
  size <- count_of(nrow(rules), paste(kind, "rule"))
  n_found <- length(record$seals)
  n_repeats <- nrow(rules) - vctrs::vec_unique_count(
    vctrs::data_frame(body = rules$body, head = rules$head)
  )
  if (n_repeats > 0) {
    sprintf("%s (counting %s)", size, count_of(n_repeats, "repeat"))
  } else if (nrow(rules) < n_found) {
    sprintf("%s (out of %s)", size, format_count(n_found))
  } else {
    size
  }
}

# The rules of a short list may be shorter, or told from another side, than those that met the
# thresholds.
describe_thresholds <- function(record) {
  if (!is.null(record$folded)) {
    n_chance <- sum(is.na(record$folded$kept_body))
    return(sprintf(
      "`folded_rules()` accounts for %s of the search%s.",
      count_of(length(record$folded$body), "rule"),
      if (n_chance > 0) {
        sprintf(", %s of them dropped as not significant", format_count(n_chance))
      } else {
        ""
      }
    ))
  }
  sprintf(
    "Support >= %s, confidence >= %s, power >= %s.",
    paste(format_threshold(unique(record$min_support)), collapse = " and "),
    format_threshold(record$min_confidence), format_threshold(record$min_power)
  )
}

format_threshold <- function(x) {
  sprintf("%.7g", as.double(x))
}

describe_depth <- function(record) {
  if (record$complete) {
    return("Complete search.")
  }
  sprintf(
    "Bodies of up to %s%s.", count_of(record$max_length, "condition"),
    if (record$is_cut_short) " (the default's limit; see `max_length`)" else ""
  )
}

n_differing_columns <- function(record) {
  record$n_differing_columns %||% record$differences$n %||% 0
}

describe_evidence <- function(rules, record, is_summary) {
  n <- tabulate(evidence_grades(rules), 3)
  if (n[[1]] == nrow(rules)) {
    may_be_chance <- n_differing_columns(record) == 0
    return(
      paste0(
        "None is significant (p_adjusted < 0.05)", if (may_be_chance) ": each could be chance", "."
      )
    )
  }
  significant <- sprintf("%s significant (p_adjusted < 0.05)", format_count(n[[2]] + n[[3]]))
  if (isTRUE(record$lacks_gap_test)) {
    return(paste0(significant, "."))
  }
  sprintf(
    "%s, %s of them with %s.", significant, format_count(n[[3]]),
    if (is_summary) {
      "no needless condition"
    } else {
      "full evidence: each condition, if any, changes the gap (p_body < 0.05)"
    }
  )
}

describe_directions <- function(rules, record) {
  kept <- rules[["same_direction"]]
  if (is.logical(kept) && !all(is.na(kept)) && !record$corrected_for %in% c("search", "key")) {
    sprintf(
      "%s kept their direction, %s of them significantly.",
      format_count(sum(kept, na.rm = TRUE)),
      format_count(sum(kept & is_significant(rules), na.rm = TRUE))
    )
  }
}

describe_correction <- function(record) {
  same_rows <- "The rules were found with these very counts, so these rows confirm nothing, and"
  c(
    switch(record$corrected_for,
      given = sprintf(
        "Corrected for the %s given, which holds if the choice was made without seeing these rows.",
        count_of(record$n_tests, "rule")
      ),
      search = paste(same_rows, "the search's correction stands."),
      key = paste(same_rows, "the correction of `key_differences()` stands."),
      earlier = "The rules came with these very counts, so their earlier correction stands."
    ),
    if (!is.null(record$ignored)) {
      sprintf(
        "The rules were found with %s, which these shares and `p_value` ignore.",
        paste(record$ignored, collapse = " and ")
      )
    }
  )
}

describe_format_1 <- function(record) {
  paste0(
    "Counted by druid 0.1.0",
    if (record$origin == "search") ", with one correction for bodies of all lengths",
    if (isTRUE(record$lacks_gap_test)) {
      ". Its p_body does not test whether a condition changes the gap"
    },
    "."
  )
}

describe_emptiness <- function(record) {
  if (length(record$seals) > 0 || record$origin != "search") {
    return(NULL)
  }
  if (!is.null(record$folded)) {
    return(if (length(record$folded$body) > 0) "None was significant (p_adjusted < 0.05).")
  }
  if (!is.null(record$emptied_by)) {
    return("No rule was found: no column that may be a head is known in both populations.")
  }
  setting <- function(values) {
    paste0("`", names(values), " = ", format_threshold(values), "`", collapse = " and ")
  }
  c(
    sprintf("No rule reaches both %s.", setting(unlist(record[c("min_confidence", "min_power")]))),
    if (length(record$lower_thresholds) > 0) {
      sprintf("To get rules, try %s.", setting(record$lower_thresholds))
    },
    if (record$n_bodies == 1 && record$complete && sum(record$columns$in_bodies) > 0) {
      "No condition reached `min_support` in both populations."
    }
  )
}

describe_next_steps <- function(rules, record, is_summary) {
  most_readable <- 20
  n_significant <- sum(is_significant(rules))
  n_columns <- n_differing_columns(record)
  n_missing <- record$missing_gaps$n %||% 0
  arguments <- c(
    "data", if (!is.null(record$by)) c("`by`", "`groups`"),
    if (any(record$sizes != record$rows, na.rm = TRUE)) "`counts`"
  )
  key_call <- paste("call `key_differences()` with the same", list_words(arguments))
  c(
    if (!is_summary && n_significant == 0 && n_columns > 0) {
      sprintf(
        "But %s significantly%s: see `summary()`.",
        count_of(n_columns, "column on its own differs", "columns on their own differ"),
        if (n_missing > 0) {
          sprintf(", %s in the share of missing values", format_count(n_missing))
        } else {
          ""
        }
      )
    } else if (!is_summary && n_missing > 0) {
      sprintf(
        "The share of missing values differs in %s: see `summary()`.", count_of(n_missing, "column")
      )
    },
    if (n_significant > most_readable) {
      sprintf("For a few findings that do not repeat each other, %s.", key_call)
    } else if (n_significant == 0 && nrow(rules) >= length(record$seals)) {
      sprintf("For a search with no thresholds or fixed bins, %s.", key_call)
    }
  )
}
