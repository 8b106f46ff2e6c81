# Findings from a sample of a lazy table, counted and tested on its other rows (see R/key-cells.R).

# The other rows share the sample's clusters, so they could not confirm anything.
can_confirm <- function(study) {
  !is.null(study$whole) && is.null(study$roles$clusters)
}

# The table of the findings in `details`, less any that the rows outside a sample do not bear out.
confirm_differences <- function(details, record, study, engine, call, rows = NULL) {
  if (!can_confirm(study) || length(details) == 0) {
    return(differences_table(details, record))
  }
  field <- function(name, type) vapply(details, `[[`, type, name)
  given <- read_given(field("body", ""), field("head", ""), record, call)
  rows <- rows %||% rows_of_cells(cells_outside_sample(
    finding_states(given), study, engine, call, if (!is.null(study$roles$weights)) "weights"
  ))
  columns <- unlist(recursive = FALSE, lapply(seq_along(details), function(i) {
    list(rows$keys[, i] >= 4, c(FALSE, TRUE, NA)[rows$keys[, i] %% 4 + 1])
  }))
  encoded <- encode_cell_rows(rows, columns, rep(TRUE, length(columns)), engine, call)
  found <- cpp_confirm_differences(encoded, field("separates", NA), record$alpha, engine)
  tested <- found$evidence[, 1]
  counted <- lapply(seq_along(tested), function(i) {
    finding <- recounted_details(details[[tested[[i]]]], found$figures[[i]])
    utils::modifyList(finding, list(
      log_p = found$evidence[i, 2], log_p_adjusted = found$evidence[i, 3],
      price = found$evidence[i, 4],
      log_adjusted = -diff(found$log_odds[i, compared_ends(finding$inside[, "value"])])
    ))
  })
  agrees <- as.logical(Map(runs_alike, details[tested], counted))
  record$sample$n_dropped <- sum(record$sample$n_dropped, length(details) - sum(agrees))
  record$column_figures <- renumber_findings(record$column_figures, tested[agrees])
  if (!all(agrees)) {
    # The rest were tested given a finding that is now gone.
    rows$keys <- rows$keys[, tested[agrees], drop = FALSE]
    return(confirm_differences(details[tested[agrees]], record, study, engine, call, rows))
  }
  if (length(counted) > 0) {
    record <- record_outside_sample(record, rows, study)
    record$auc <- signif(found$auc, stable_digits)
  }
  differences_table(counted, record)
}

# A key for each finding: 4 in its body, plus 1 if its head holds, or 2 if that is unknown.
finding_states <- function(given) {
  n <- length(given$body$length)
  field <- function(name) unlist(lapply(given[c("body", "head", "unknown")], `[[`, name))
  new_scoring(
    new_rules(given$body$terms, unname(field("term")), unname(field("length"))),
    points = c(rep(c(4, 1), each = n), 2 * (given$unknown$length > 0)), key = rep(seq_len(n), 3)
  )
}

recounted_details <- function(finding, figures) {
  utils::modifyList(finding, counted_details(figures))
}

# Whether the populations that had the higher shares in the sample have them in the other rows.
runs_alike <- function(sampled, counted) {
  shares <- cbind(sampled$inside[, "value"], counted$inside[, "value"])
  isTRUE(stats::cov(shares, use = "na.or.complete")[1, 2] > 0)
}

renumber_findings <- function(columns, kept) {
  number <- match(columns$finding, kept)
  columns$status[is.na(number) & !is.na(columns$finding)] <- "unconfirmed"
  columns$finding <- number
  columns
}

describe_sample <- function(record) {
  sample <- record$sample
  if (is.null(sample)) {
    return(NULL)
  }
  c(
    if (isTRUE(sample$is_set_aside)) {
      sprintf(
        "A sample of %s other rows was searched; the figures and tests leave it out.",
        format_count(sum(sample$sizes))
      )
    } else {
      sprintf("Figures are from a sample, drawn from %s rows.", format_count(sample$of))
    },
    if (isTRUE(sample$n_dropped > 0)) {
      sprintf("Dropped, for failing outside the sample: %s.", count_of(sample$n_dropped, "finding"))
    }
  )
}

# The record for what only the sample has: its columns' figures, and the close-up's bins.
sampled_record <- function(record) {
  if (!is.null(record$sample)) {
    record$sizes <- record$sample$sizes
    record$sample <- record$sample[c("sizes", "of")]
  }
  record
}
