# Findings from a sample of a lazy table, counted and tested on its other rows.
#
# The database counts all rows by the findings' bodies and heads, and the sample's counts are taken
# away. So the two are disjoint, even on an engine that could not draw the same sample twice.

# The table of the findings in `details`, less any that the rows outside a sample do not bear out.
confirm_differences <- function(details, record, study, engine, call) {
  if (is.null(study$whole) || length(details) == 0 || !is.null(study$roles$clusters)) {
    return(differences_table(details, record))
  }
  field <- function(name, type) vapply(details, `[[`, type, name)
  given <- read_given(field("body", ""), field("head", ""), record, call)
  cells <- cells_outside_sample(given, study, engine, call)
  separates <- field("separates", NA)
  found <- cpp_confirm_differences(encode_cells(cells), separates, record$alpha, engine)
  tested <- found$evidence[, 1]
  counted <- lapply(seq_along(tested), function(i) {
    recounted_details(
      details[[tested[[i]]]], found$figures[[i]], found$evidence[i, ], found$log_odds[i, ]
    )
  })
  agrees <- as.logical(Map(runs_alike, details[tested], counted))
  record$sample$n_dropped <- sum(record$sample$n_dropped, length(details) - sum(agrees))
  record$column_figures <- renumber_findings(record$column_figures, tested[agrees])
  if (!all(agrees)) {
    # The rest were tested given a finding that is now gone.
    return(confirm_differences(details[tested[agrees]], record, study, engine, call))
  }
  if (length(counted) > 0) {
    sums <- rowsum(cells$sums, cells$keys$population)
    record$sample$is_set_aside <- TRUE
    record$sizes <- unname(sums[, 1])
    record$rows <- as.integer(replace(record$sizes, record$sizes > .Machine$integer.max, NA))
    record$effective_sizes <- signif(unname(sums[, 2]^2 / sums[, 3]), stable_digits)
    record$masses <- signif(unname(sums[, 2]) / sum(sums[, 2]), stable_digits)
    record$auc <- signif(found$auc, stable_digits)
  }
  differences_table(counted, record)
}

recounted_details <- function(finding, figures, evidence, log_odds) {
  shares <- lapply(figures[c("support", "inside", "outside")], function(matrix) {
    dimnames(matrix) <- dimnames(finding$inside)
    matrix[, 3:5] <- signif(matrix[, 3:5], 14)
    matrix
  })
  utils::modifyList(finding, list(
    support = shares$support[, "value"], rows = shares$support[, "hits"], inside = shares$inside,
    outside = shares$outside, log_p_fisher = figures$log_p_fisher, log_p = evidence[[2]],
    log_p_adjusted = evidence[[3]], price = evidence[[4]],
    log_adjusted = -diff(log_odds[compared_ends(shares$inside[, "value"])])
  ))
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

# The rows outside the sample, in cells. The `keys` are each finding's state (0 to 2 for a head that
# is unknown, false or true, plus 3 in its body) and the population. The `sums` are of 1, of the
# weights and of their squares.
cells_outside_sample <- function(given, study, engine, call) {
  all <- count_states_lazily(given, study)
  part <- study$parts[[1]]
  compiled <- compile_rules(given$body, one_frame(part$frame, part$arg), engine, call)
  holds <- function(rules, i) {
    rows <- cpp_rule_rows(with_rules(compiled, pick_rules(rules, i)), engine)$i
    replace(logical(nrow(part$frame)), rows + 1L, TRUE)
  }
  states <- lapply(seq_along(given$body$length), function(i) {
    is_known <- if (given$unknown$length[[i]] > 0) !holds(given$unknown, i) else TRUE
    3L * holds(given$body, i) + is_known + holds(given$head, i)
  })
  keys <- vctrs::new_data_frame(set_names(c(states, list(part$population)), names(all$keys)))
  cell <- vctrs::vec_match(keys, all$keys)
  if (anyNA(cell)) {
    stop_changed(study$whole$db)
  }
  weights <- as.double(part$roles$weights %||% 1)
  sampled <- lapply(0:2, function(power) {
    sum_weights(cell, nrow(all$keys), part$frequencies * weights^power)
  })
  sums <- all$sums - do.call(cbind, sampled)
  if (any(sums[, 1] < 0)) {
    stop_changed(study$whole$db)
  }
  is_left <- sums[, 1] > 0
  list(keys = vctrs::vec_slice(all$keys, is_left), sums = pmax(sums[is_left, , drop = FALSE], 0))
}

count_states_lazily <- function(given, study) {
  source <- study$whole
  db <- source$db
  db$engine$progress("Counting the findings", 0)
  used <- match(text_key(unique(given$body$terms$column)), text_key(source$names))
  columns <- lapply(used, lazy_source_column, source = source)
  holds <- lapply(given, rule_sql, db = db, columns, vapply(columns, `[[`, "", "value_sql"))
  states <- sprintf(
    "CASE WHEN %s THEN 3 ELSE 0 END + CASE WHEN %s THEN 2 WHEN %s THEN 0 ELSE 1 END",
    holds$body, holds$head, replace(holds$unknown, given$unknown$length == 0, "1 = 0")
  )
  weighted <- !is.null(study$roles$weights)
  w <- if (weighted) name_sql(db, column_aliases(source$names)[[length(source$names)]]) else "1"
  aliases <- c(column_aliases(states), "population")
  sums <- c(
    weight = size_sql(db, source$is_weighted),
    if (weighted) {
      terms <- c("[w]", "[w] * [w]", "CASE WHEN [w] >= 0 THEN 0 ELSE 1 END")
      terms <- vapply(paste("[weight] *", terms), write_sql, "", db = db)
      set_names(sum_sql(db, terms), c("masses", "squares", "faults"))
    }
  )
  cells <- fetch_rows(source, write_sql(
    db, "SELECT %1$s, %2$s FROM (SELECT %3$s, [population], [weight] FROM %4$s) AS [states]
         GROUP BY %1$s",
    toString(name_sql(db, aliases)), select_sql(db, sums),
    select_sql(db, c(cast_sql(states, db$integer), w), c(column_aliases(states), "w")), source$from
  ))
  check_lazy_sizes(source, cells)
  if (weighted && (any(cells$faults > 0) || !all(is.finite(cells$squares)))) {
    stop_druid(
      "The weights, {.val {study$roles$weights}}, are missing, negative or infinite in some rows.",
      "weights", db$call
    )
  }
  list(
    keys = vctrs::new_data_frame(lapply(.subset(cells, aliases), as.integer)),
    sums = cbind(cells$weight, cells$masses %||% cells$weight, cells$squares %||% cells$weight)
  )
}

# Cells as rows for the core, which uses only the number of the weights, their sum and that of their
# squares. One heavy row, and the rest alike, have the same three.
encode_cells <- function(cells) {
  n <- cells$sums[, 1]
  mean <- cells$sums[, 2] / n
  spread <- sqrt(pmax(cells$sums[, 3] / n - mean^2, 0))
  counts <- c(rep(1, length(n)), n - 1)
  weights <- c(mean + spread * sqrt(n - 1), pmax(mean - spread / sqrt(n - 1), 0))[counts > 0]
  keys <- vctrs::vec_slice(cells$keys, rep(seq_along(n), 2)[counts > 0])
  scheme <- list(kind = "text", n_values = 2L, missing = "omit")
  encode <- function(codes) encode_codes(codes, scheme)
  columns <- unlist(lapply(keys[-length(keys)], function(state) {
    list(encode(state %/% 3L + 1L), encode(c(NA, 1L, 2L)[state %% 3L + 1L]))
  }), recursive = FALSE, use.names = FALSE)
  part <- encoded_part(columns, nrow(keys), keys$population, counts[counts > 0])
  part$design <- new_design(weights = if (any(weights != 1)) weights / max(weights))
  every <- rep(TRUE, length(columns))
  list(parts = list(part), ordered = !every, in_bodies = every, in_heads = every)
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
