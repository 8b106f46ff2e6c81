# An outcome's gap and segments from a lazy table's sample, counted and tested on its other rows.

# As confirm_differences(), for the overall gap and the segments. The other rows are adjusted for
# two scores, which the sample's models of the outcome and of the population give each row by their
# `score_rules`. NULL if those scores tell the populations apart, and so cannot be adjusted for.
confirm_segments <- function(details, record, score_rules, study, engine, call) {
  is_binary <- has_shares(record)
  centre <- if (is_binary) 0 else mean(details[[1]]$inside[, "value"])
  summed <- if (!is_binary) "outcome" else if (!is.null(study$roles$weights)) "weights"
  n <- length(details) - 1
  base <- 2^20
  scoring <- segment_states(details[-1], score_rules, base, study, call)
  cells <- cells_outside_sample(scoring, study, engine, call, summed, centre)
  is_known <- cells$keys[, n + 1] < 2
  record$n_missing_outcomes <- sum_weights(
    cells$keys[!is_known, ncol(cells$keys)], 2, cells$sums[!is_known, 1]
  )
  cells[c("keys", "sums")] <- lapply(cells[c("keys", "sums")], vctrs::vec_slice, is_known)
  rows <- rows_of_cells(cells)
  if (!is_binary && cells$lowest < 0) {
    record$outcome$loss <- "squared"
  }
  outcomes <- if (is_binary) rows$keys[, n + 1] else rows$values
  scores <- rows$keys[, n + 2]
  columns <- c(
    lapply(seq_len(n), function(i) rows$keys[, i] == 1),
    list(scores %/% base, scores %% base, outcomes)
  )
  in_bodies <- seq_along(columns) %in% (n + 1:2)
  encoded <- encode_cell_rows(rows, columns, in_bodies, engine, call, outcomes)
  found <- cpp_confirm_segments(encoded, record$outcome$loss, n, record$alpha, engine)
  if (!found$is_adjusted) {
    return(NULL)
  }
  counted <- Map(recounted_details, details[found$given + 1], found$figures)
  record$sample$n_dropped <- length(details) - length(counted)
  list(details = with_effects(counted, found), record = record_outside_sample(record, rows, study))
}

# A key for each of the `segments`; one that is 1 if the outcome's head holds, 2 if it is missing;
# one with the two scores as digits of `base`; and one for the band of the weight.
segment_states <- function(segments, score_rules, base, study, call) {
  n <- length(segments)
  is_binary <- study$outcome$loss == "logistic"
  outcome <- sprintf("is.na(%s)", name_text(study$roles$outcome))
  columns <- score_rules$rules$column[score_rules$rules$item]
  bands <- if (!is_binary) weight_bands(study)
  keyed <- function(text, points, key, choice = seq_along(text)) {
    vctrs::data_frame(text = text, points = as.double(points), key = key, choice = choice)
  }
  rules <- vctrs::vec_rbind(
    keyed(vapply(segments, `[[`, "", "body"), 1, seq_len(n)),
    keyed(c(outcome, if (is_binary) study$outcome$head), c(2, if (is_binary) 1), n + 1),
    keyed("TRUE", base / 2, n + 2, 0),
    keyed(score_rules$text, score_rules$points %*% c(base, 1), n + 2, columns),
    keyed(as.character(bands), 1, n + 3)
  )
  new_scoring(parse_rules(rules$text, call = call), rules$points, rules$key, rules$choice)
}

# A cell's sums cannot say which of its outcomes have the larger weights. So its weights are kept to
# a narrow band, and taken as equal: the means are exact, and their errors very nearly.
weight_bands <- function(study) {
  weights <- as.double(study$parts[[1]]$roles$weights)
  if (any(weights > 0)) {
    ends <- log(range(weights[weights > 0]))
    cuts <- exp(seq(ends[[1]], ends[[2]], by = max(log(1.1), diff(ends) / 60)))
    sprintf("%s >= %.3e", name_text(study$roles$weights), cuts)
  }
}
