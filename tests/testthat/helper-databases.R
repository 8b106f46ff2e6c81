# What every engine must do. test-database.R runs it on SQLite, and test-engines.R on the others.

local_sqlite <- function(frame = parent.frame()) {
  testthat::skip_if_not_installed("dbplyr", "2.3.0")
  testthat::skip_if_not_installed("RSQLite")
  withr::local_db_connection(DBI::dbConnect(RSQLite::SQLite()), .local_envir = frame)
}

put_table <- function(con, data) {
  dplyr::copy_to(con, data, basename(tempfile("t")))
}

awkward_labels <- c("it's", "x'); DROP TABLE t; --", "back\\slash", "caf\u00e9", "${env:HOME}", "")

# Every kind of column, each related to `side`.
shoppers <- function(n = 600, seed = 1) {
  withr::local_seed(seed)
  side <- sample(c("web", "shop"), n, TRUE)
  is_web <- side == "web"
  holes <- function(x) replace(x, sample(n, n %/% 25), NA)
  tibble::tibble(
    side = side,
    plan = holes(ifelse(is_web & runif(n) < 0.6, "gold", sample(c("gold", "free"), n, TRUE))),
    `odd name` = holes(sample(awkward_labels, n, TRUE, prob = 6:1)),
    id = ifelse(is_web & runif(n) < 0.4, "guest", paste0("u", seq_len(n))),
    spend = holes(ifelse(runif(n) < 0.6, 0, rexp(n) * (1 + 3 * is_web) / 3)),
    big = 2^33 + sample(1000, n, TRUE) + 400 * is_web,
    stars = holes(sample(3L, n, TRUE) + is_web),
    member = holes(runif(n) < 0.2 + 0.5 * is_web),
    day = holes(as.Date("2024-01-01") + sample(90, n, TRUE) + 40 * is_web),
    seen = as.POSIXct("2024-01-01", tz = "UTC") + sample(1e6, n, TRUE) + 4e5 * is_web
  )
}

expect_as_collected <- function(table, ..., run = druid) {
  expected <- suppressMessages(run(dplyr::collect(table), ...))
  testthat::expect_gt(nrow(expected), 0)
  testthat::expect_identical(suppressMessages(run(table, ...)), expected)
}

shopper_rules <- data.frame(
  body = c(
    "TRUE", "spend > 0.1 & spend <= 1.3333333333333333", 'id != "guest" & member == TRUE',
    "`odd name` %in% c(\"it's\", \"back\\\\slash\", NA)", "is.na(spend)",
    'big >= 8589935092 & !is.na(plan) & plan != "unseen"', "stars %in% c(1, 4) & spend < Inf"
  ),
  head = c(
    'id == "guest"', 'plan == "gold"', "spend == 0", "stars >= 3", "is.na(member)",
    "member == FALSE", "spend > 0.5"
  )
)

dated_rules <- data.frame(
  body = 'day < as.Date("2024-03-01")',
  head = 'seen >= as.POSIXct("2024-01-08 09:30:00", tz = "UTC")'
)

expect_same_evaluation <- function(table, rules) {
  evaluate <- function(data, ...) evaluate_rules(rules, data, ...)
  expect_as_collected(table, by = "side", run = evaluate)
}

expect_same_filters <- function(table, text) {
  collected <- dplyr::collect(table)
  expected <- vapply(text, function(code) {
    as.double(nrow(dplyr::filter(collected, !!str2lang(code))))
  }, 1)
  counted <- vapply(rule_exprs(rlang::set_names(text), table), function(condition) {
    as.double(nrow(dplyr::collect(dplyr::filter(table, !!condition))))
  }, 1)
  testthat::expect_identical(counted, expected)
}

expect_same_predictions <- function(table, conflicts = c("first", "laplace")) {
  rules <- data.frame(
    body = shopper_rules$body[-1], head = sprintf('side == "%s"', c("web", "shop"))
  )
  for (conflict in conflicts) {
    training <- dplyr::collect(table)
    model <- rule_classifier(rules, training[training$big %% 2 == 0, ], conflict = conflict)
    scored <- dplyr::collect(augment(model, table))
    expected <- suppressWarnings(augment(model, scored[colnames(table)]))
    expected$.pred_class <- as.character(expected$.pred_class)
    testthat::expect_equal(scored, expected, tolerance = 1e-14)
  }
}

expect_same_explanations <- function(table) {
  collected <- dplyr::collect(table)
  expect_same <- function(run) testthat::expect_identical(run(table), run(collected))
  for (missing in c("omit", "level")) {
    rules <- druid(collected, by = "side", max_length = 2, missing = missing)
    expect_same(function(data) distinct_rules(rules, data))
    own <- rbind(as.data.frame(rules)[c(1, nrow(rules)), 1:2], shopper_rules[c(1, 3, 4), ])
    own <- rbind(own, c("spend > 0.1", 'id == "u7"'), c('plan != "free"', 'id != "guest"'))
    for (i in seq_len(nrow(own))) expect_same(function(x) explain_rule(rules, x, rule = own[i, ]))
  }
  expect_same(function(data) druid_sweep(data, by = "side", max_length = 2)[1:6])
}

# nolint start: object_usage_linter. lintr does not see the other helper files.
expect_engine_agrees <- function(con, has_dates = TRUE) {
  table <- put_table(con, shoppers())
  expect_as_collected(table, by = "side", max_length = 2)
  expect_as_collected(table, by = "member", missing = "level", bins = 7, max_length = 1)
  expect_same_evaluation(table, rbind(shopper_rules, if (has_dates) dated_rules))
  expect_same_filters(table, c(shopper_rules$body, if (has_dates) unname(unlist(dated_rules))))
  expect_same_predictions(table)
  expect_same_explanations(table)
  expect_long_models_predict(table)
  expect_same_ensembles(table)
  expect_sample_confirmed(con)
}

expect_same_ensembles <- function(table) {
  collected <- dplyr::collect(table)
  for (formula in c(side ~ spend + plan + big, plan ~ side + stars, big ~ side + spend)) {
    model <- quietly(rule_ensemble(formula, collected))
    testthat::expect_equal(quietly(rule_ensemble(formula, table)), model)
    scored <- dplyr::collect(augment(model, table))
    expected <- augment(model, scored[colnames(table)])
    expected[] <- lapply(expected, function(x) if (is.factor(x)) as.character(x) else x)
    testthat::expect_equal(scored, expected, tolerance = 1e-12)
  }
}
# nolint end

# Too many distinct rows for a limit of 3,000. In the north, `b` has far higher prices.
orders <- function(n = 12000, seed = 7) {
  withr::local_seed(seed)
  data <- data.frame(
    side = c("a", "b"), region = sample(c("north", "south", "east", "west"), n, TRUE),
    price = stats::rexp(n), noise = stats::rnorm(n), w = stats::runif(n, 0.5, 2)
  )
  data$price <- data$price + 3 * (data$side == "b" & data$region == "north")
  data
}

expect_sample_confirmed <- function(con) {
  withr::local_options(druid.max_rows = 3000)
  found <- key_differences(put_table(con, orders()), by = "side")
  testthat::expect_match(paste(found$body[[1]], found$head[[1]]), "price")
  record <- record_of(found)
  testthat::expect_identical(record$sizes + record$sample$sizes, c(6000, 6000))
  testthat::expect_equal(sum(record$sample$sizes), 3150, tolerance = 0.05)
  segments <- key_differences(
    put_table(con, orders()), by = "side", outcome = "price", weights = "w"
  )
  testthat::expect_identical(segments$body, c("TRUE", 'region == "north"'))
  testthat::expect_equal(segments$cases1[[1]], 6000 - record_of(segments)$sample$sizes[[1]])
}
