# The rows of a lazy table that a sample left out, as a few cells with sums.
#
# The database counts all rows by some keys, and the sample's counts are taken away. So the two are
# disjoint, even on an engine that could not draw the same sample twice.

# A *scoring* says how a row's keys are made. Each of its `rules` that holds adds its `points` to
# its `key`. The rules of one `choice` exclude each other, so the database can stop at the first.
new_scoring <- function(rules, points, key, choice = seq_along(key)) {
  list(rules = rules, points = points, key = key, choice = choice)
}

# The cells' `keys`, with the population last, and their `sums`. Those are of 1, and of the powers 0
# to 2 of the role that is `summed`, less its `centre`; an outcome's are weighted. `lowest` is that
# role's least value.
cells_outside_sample <- function(scoring, study, engine, call, summed = NULL, centre = 0) {
  all <- count_cells_lazily(scoring, study, summed, centre)
  part <- study$parts[[1]]
  frame <- part$frame
  frame[unlist(study$roles[names(part$roles)])] <- part$roles
  compiled <- compile_rules(scoring$rules, one_frame(frame, part$arg), engine, call)
  points <- outer(scoring$key, seq_len(max(scoring$key)), `==`) * scoring$points
  keys <- cbind(cpp_sum_votes(compiled, points, engine), part$population)
  cell <- vctrs::vec_match(keys, all$keys)
  if (anyNA(cell)) {
    stop_changed(study$whole$db)
  }
  values <- if (is.null(summed)) 1 else as.double(part$roles[[summed]]) - centre
  weights <- if (identical(summed, "outcome")) part$roles$weights
  masses <- part$frequencies * as.double(weights %||% 1)
  terms <- list(part$frequencies, masses, masses * values, masses * values^2)
  n_cells <- nrow(all$keys)
  sums <- all$sums - do.call(cbind, lapply(terms, sum_weights, groups = cell, n_groups = n_cells))
  if (any(sums[, 1] < 0)) {
    stop_changed(study$whole$db)
  }
  is_left <- sums[, 1] > 0
  list(
    keys = all$keys[is_left, , drop = FALSE], sums = sums[is_left, , drop = FALSE],
    summed = summed, centre = centre, lowest = all$lowest
  )
}

count_cells_lazily <- function(scoring, study, summed, centre) {
  source <- study$whole
  db <- source$db
  db$engine$progress("Counting the findings", 0)
  columns_named <- function(names) {
    lapply(match_text(names, source$names), lazy_source_column, source = source)
  }
  role_sql <- function(name) if (is.null(name)) "1" else columns_named(name)[[1]]$value_sql
  columns <- columns_named(unique(scoring$rules$terms$column))
  holds <- rule_sql(db, scoring$rules, columns, vapply(columns, `[[`, "", "value_sql"))
  points <- number_sql(db, scoring$points)
  keys <- vapply(split(seq_along(holds), scoring$key), function(own) {
    choices <- split(own, scoring$choice[own])
    paste(vapply(choices, function(i) case_sql(holds[i], points[i], 0), ""), collapse = " + ")
  }, "")
  aliases <- c(column_aliases(keys), "population")
  roles <- c(role_sql(if (!is.null(summed)) study$roles[[summed]]), role_sql(study$roles$weights))
  sums <- c(weight = size_sql(db, source$is_weighted), if (!is.null(summed)) {
    moments_sql(db, summed == "outcome", centre)
  })
  cells <- fetch_rows(source, write_sql(
    db, "SELECT %1$s, %2$s FROM (SELECT %3$s, [population], [weight] FROM %4$s) AS [keyed]
         GROUP BY %1$s",
    toString(name_sql(db, aliases)), select_sql(db, sums),
    select_sql(db, double_sql(db, c(keys, roles)), c(column_aliases(keys), "x", "w")), source$from
  ))
  check_lazy_sizes(source, cells)
  if (!all(is.finite(cells$checked)) || any(cells$faults > 0)) {
    stop_druid(
      "The weights, {.val {study$roles$weights}}, are missing, negative or infinite in some rows.",
      "weights", db$call
    )
  }
  if (!all(is.finite(cells$seconds))) {
    stop_endless_outcome(study$roles$outcome, db$call)
  }
  moments <- if (is.null(summed)) rep("weight", 3) else c("masses", "firsts", "seconds")
  bind <- function(names) do.call(cbind, lapply(unname(.subset(cells, names)), as.double))
  list(
    keys = bind(aliases), sums = bind(c("weight", moments)),
    lowest = min(as.double(cells$lowest), Inf, na.rm = TRUE)
  )
}

# The sums of a cell's values `x`, and those that show a fault in its weights `w`.
moments_sql <- function(db, is_weighted, centre) {
  mass <- if (is_weighted) "[weight] * [w]" else "[weight]"
  centred <- paste0(" * ([x] - ", number_sql(db, centre), ")")
  terms <- c(
    paste0(mass, strrep(centred, 0:2)), "[w] * [w]", "CASE WHEN [w] >= 0 THEN 0 ELSE 1 END"
  )
  sums <- c(sum_sql(db, write_sql(db, terms)), write_sql(db, "MIN([x])"))
  set_names(sums, c("masses", "firsts", "seconds", "checked", "faults", "lowest"))
}

# Cells as rows for the core, which uses only the number of a cell's values, their sum and that of
# their squares. One high row, and the rest alike, have the same three.
rows_of_cells <- function(cells) {
  n <- cells$sums[, 1]
  mass <- pmax(cells$sums[, 2], 0)
  powers <- cells$sums[, 3:4, drop = FALSE] / replace(mass, mass == 0, Inf)
  spread <- sqrt(pmax(powers[, 2] - powers[, 1]^2, 0))
  means <- cells$centre + powers[, 1]
  if (cells$lowest >= 0) {
    # No row may fall below 0, and the mean must not move.
    means <- pmax(means, 0)
    spread <- pmin(spread, (1 - 1e-12) * means * sqrt(n - 1))
  }
  counts <- c(rep(1, length(n)), n - 1)
  cell <- rep(seq_along(n), 2)[counts > 0]
  values <- c(means + spread * sqrt(n - 1), means - spread / sqrt(n - 1))[counts > 0]
  weights <- if (identical(cells$summed, "weights")) values else (mass / n)[cell]
  keys <- cells$keys[cell, , drop = FALSE]
  list(
    keys = keys[, -ncol(keys), drop = FALSE], population = as.integer(keys[, ncol(keys)]),
    frequencies = counts[counts > 0], values = values,
    weights = if (min(weights) < (1 - 1e-4) * max(weights)) weights / max(weights)
  )
}

# `record`, with the sizes of the `rows` that its figures are now of.
record_outside_sample <- function(record, rows, study) {
  weights <- rows$weights %||% 1
  sums <- lapply(0:2, function(power) {
    sum_weights(rows$population, length(record$sizes), rows$frequencies * weights^power)
  })
  record$sample$is_set_aside <- TRUE
  record["weights"] <- list(if (!is.null(rows$weights)) study$roles$weights)
  record$sizes <- sums[[1]]
  record$rows <- as.integer(replace(record$sizes, record$sizes > .Machine$integer.max, NA))
  record$effective_sizes <- signif(sums[[2]]^2 / sums[[3]], stable_digits)
  record$masses <- signif(sums[[2]] / sum(sums[[2]]), stable_digits)
  record
}

# The `rows` with the columns of `frame`, which the core gets in their order.
encode_cell_rows <- function(rows, frame, in_bodies, engine, call, outcomes = NULL) {
  names <- formatC(seq_along(frame), width = 4, flag = "0")
  part <- list(
    frame = new_data_frame(set_names(frame, names)), arg = "df1",
    population = rows$population, frequencies = rows$frequencies,
    design = new_design(outcomes, rows$weights)
  )
  columns <- list(names = names, in_bodies = in_bodies, in_heads = in_bodies)
  encode_for_fit(list(parts = list(part)), columns, engine, call)
}
