# Every verb on every common type of column, against the collected table.

# Columns are SQL of `k`, which takes 40 values and leans with `side`, and of the row's number `i`.
# Awkward values come only `late`, after the rows that a query might look at first.
conformance_rows <- function(n = 2400) {
  i <- seq_len(n)
  side <- c("a", "b")[i %% 2 + 1]
  k <- as.integer((i * 7) %/% 3 %% 25 + 15 * (side == "a" & i %% 5 < 3))
  late <- as.integer(i > 2100 & i %% 4 == 1)
  data.frame(i, side, k = replace(k, i %% 97 == 0, NA), late)
}

late_or <- function(late, usual) {
  sprintf("CASE WHEN late = 1 THEN %s ELSE %s END", late, usual)
}

# nolint start: object_usage_linter. lintr does not see the other helper files.
# A table with `side`, and a column for each of `types`, which are its type and then its SQL.
typed_table <- function(con, types, rows = put_table(con, conformance_rows())) {
  name <- basename(tempfile("typed"))
  columns <- paste(names(types), vapply(types, `[[`, "", 1))
  DBI::dbExecute(con, sprintf("CREATE TEMPORARY TABLE %s (side TEXT, %s)", name, toString(columns)))
  DBI::dbExecute(con, sprintf(
    "INSERT INTO %s SELECT side, %s FROM %s ORDER BY i",
    name, toString(vapply(types, `[[`, "", 2)), dbplyr::remote_name(rows)
  ))
  dplyr::tbl(con, name)
}
# nolint end

quietly <- function(code) {
  withCallingHandlers(
    suppressMessages(code),
    druid_warning = function(warning) invokeRestart("muffleWarning")
  )
}

expect_conforms <- function(table, columns = setdiff(colnames(table), "side")) {
  table <- dplyr::select(table, dplyr::all_of(c("side", columns)))
  collected <- dplyr::collect(table)
  expect_same <- function(run, label) {
    testthat::expect_identical(quietly(run(table)), quietly(run(collected)), label = label)
  }
  search <- function(data) {
    druid(data, by = "side", max_length = 0, min_confidence = 0, min_power = 0, missing = "level")
  }
  rules <- quietly(search(collected))
  testthat::expect_setequal(head_columns(parse_rules(rules$head)), columns)
  expect_same(search, "druid()")
  expect_same(function(data) evaluate_rules(rules, data), "evaluate_rules()")
  expect_same(function(data) distinct_rules(rules, data), "distinct_rules()")
  expect_same(function(data) explain_rule(rules, data, rule = 1), "explain_rule()")
  expect_same(function(data) key_differences(data, by = "side"), "key_differences()")

  counts <- lapply(rule_exprs(rules$head, table), function(condition) {
    rlang::expr(sum(as.integer(!!condition), na.rm = TRUE))
  })
  names(counts) <- column_aliases(counts)
  counted <- vapply(dplyr::collect(dplyr::summarise(table, !!!counts)), as.double, 1)
  counted[is.na(counted)] <- 0
  testthat::expect_identical(rules$head[counted != rules$hits1 + rules$hits2], character())

  sides <- ifelse(rules$confidence1 > rules$confidence2, "a", "b")
  votes <- data.frame(body = rules$head, head = sprintf('side == "%s"', sides))
  model <- quietly(rule_classifier(votes, collected, conflict = "laplace"))
  testthat::expect_equal(
    sort(dplyr::collect(predict(model, table, type = "prob"))$.pred_a),
    sort(quietly(predict(model, collected, type = "prob"))$.pred_a),
    tolerance = 1e-14
  )
}

# Each of `columns` splits the table, at its two commonest values.
expect_splits_conform <- function(table, columns) {
  collected <- dplyr::collect(table)
  for (column in columns) {
    grouping <- read_grouping(read_column(collected[[column]], column, "df1", NULL))
    groups <- grouping$labels[order(-tabulate(grouping$group))[1:2]]
    run <- function(data) {
      quietly(druid(
        data, by = !!column, groups = groups, head_cols = "side", max_length = 0, min_power = 0,
        body_cols = "side"
      ))
    }
    testthat::expect_identical(run(table), run(collected), label = column)
  }
}

# Two tables whose column `x` has unlike types give the collected tables' rules, or their error.
expect_pairs_conform <- function(table, pairs) {
  for (pair in pairs) {
    tables <- lapply(pair, function(column) dplyr::select(table, x = dplyr::all_of(column)))
    run <- function(tables) {
      tryCatch(
        quietly(druid(tables[[1]], tables[[2]], min_confidence = 0, min_power = 0)),
        druid_error_column_types = function(error) "refused"
      )
    }
    testthat::expect_identical(
      run(tables), run(lapply(tables, dplyr::collect)), label = toString(pair)
    )
  }
}

expect_refused <- function(table, column, cause) {
  table <- dplyr::select(table, dplyr::all_of(c("side", column)))
  pattern <- paste0(column, ".*", cause)
  refused <- function(code) testthat::expect_error(code, pattern, class = "druid_error_column")
  refused(druid(table, by = "side"))
  refused(key_differences(table, by = "side"))
  refused(rule_exprs(sprintf("is.na(%s)", column), table))
}

# More rules than any engine allows terms in one sum.
expect_long_models_predict <- function(table, n = 1200) {
  rows <- dplyr::collect(table)
  withr::local_seed(6)
  rules <- data.frame(
    body = sprintf("spend > %.3f & big < %.0f", stats::rexp(n), 2^33 + sample(1400, n, TRUE)),
    head = sprintf('side == "%s"', sample(c("web", "shop"), n, TRUE, prob = c(9, 1)))
  )
  for (conflict in c("first", "laplace")) {
    model <- rule_classifier(rules, rows, conflict = conflict)
    scored <- dplyr::collect(augment(model, table))
    expected <- augment(model, scored[colnames(table)])
    testthat::expect_identical(scored$.pred_class, as.character(expected$.pred_class))
    testthat::expect_equal(scored$.pred_web, expected$.pred_web, tolerance = 1e-14)
  }
}
