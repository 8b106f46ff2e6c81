g <- rep(c("a", "b"), each = 200)
amounts <- c(1:200, 301:500)
minutes <- as.difftime(amounts, units = "mins")
in_units <- function(x, units) `units<-`(x, units)

test_that("durations give the same rules in any unit, and their text means the same", {
  expected <- heads_of(minutes[1:200], minutes[201:400])
  expect_match(expected, 'x < as.difftime(100, units = "mins")', fixed = TRUE, all = FALSE)
  for (units in c("secs", "hours", "days", "weeks")) {
    expect_equal(heads_of(minutes[1:200], in_units(minutes[201:400], units)), expected)
  }
  expect_length(heads_of(minutes[1:9], in_units(minutes[1:9], "weeks")), 9)
  expect_match(heads_of(minutes, minutes, bins = list(x = minutes[120])), '2, units = "hours"')
  expect_length(heads_of(minutes[1:3], NA, missing = "level"), 4)

  data <- data.frame(g, wait = minutes)
  late <- data.frame(wait = as.difftime(c(1, 7), units = "hours"))
  for (learner in list(ripper, cn2, c45_rules, one_r, rule_ensemble)) {
    expect_equal(as.character(predict(learner(g ~ wait, data), late)$.pred_class), c("a", "b"))
  }
  in_days <- transform(data, wait = in_units(wait, "days"))
  expect_equal(key_differences(in_days, by = g)$head, key_differences(data, by = g)$head)
  rules <- druid(data, by = g)
  expect_equal(evaluate_rules(rules, in_days)$hits1, rules$hits1)
  expect_error(evaluate_rules(rules, data.frame(g, wait = amounts)), "numbers.*durations")
})

test_that("a plain number is in the column's own unit, unless the frames differ in it", {
  rule <- data.frame(body = "TRUE", head = "wait >= 151")
  frames <- split(data.frame(wait = minutes), g)
  expect_equal(evaluate_rules(rule, frames$a, frames$b)$hits1, 50)
  frames$b$wait <- in_units(frames$b$wait, "hours")
  expect_error(evaluate_rules(rule, frames$a, frames$b), "two units")
  bad <- c(
    "wait > as.difftime(1)", 'wait > as.difftime(1, units = "years")',
    'wait > as.difftime("25:00:00", units = "secs")', 'wait %in% as.difftime(1, units = "mins")'
  )
  for (text in bad) expect_error(rule_matrix(text, frames$a), class = "druid_error_rule_text")
})

test_that("times of day are written as clock times", {
  skip_if_not_installed("hms")
  at <- hms::hms(c(21600 + 60 * 1:200, 54000 + 60 * 1:200))
  heads <- heads_of(at[1:200], at[201:400])
  expect_match(heads, 'x < as.difftime("07:40:00", units = "secs")', fixed = TRUE, all = FALSE)
  expect_length(heads_of(hms::hms(c(0.25, 9e4)), hms::hms(-5)), 3)
  skip_if_not_installed("data.table")
  at <- data.table::as.ITime(as.integer(at))
  expect_equal(heads_of(at[1:200], at[201:400]), heads)
})

test_that("a class is read if its storage is its value, and is otherwise refused", {
  x <- amounts + 0.5
  run <- function(x) druid(list2DF(list(g = g, x = x)), by = g)
  read <- list(
    I(x), structure(x, label = "Size"), ts(x), cbind(x),
    structure(x, label = "Size", units = "kg", class = c("labelled", "numeric")),
    structure(x, class = c("hardhat_importance_weights", "hardhat_case_weights", "vctrs_vctr"))
  )
  for (column in read) expect_same_rules(run(column), run(x))
  # Leaving rows out must not change how a column is read.
  run_some <- function(x) druid(list2DF(list(k = 1:400 %/% 150, x = x)), by = k, groups = 1:2)
  for (column in read) expect_same_rules(run_some(column), run_some(x))
  weighed <- function(units) structure(x, units = units, class = "labelled")
  expect_error(heads_of(weighed("kg"), weighed("lb")), "kg.*lb")

  for (class in c("yearmon", "units", "unheard_of")) {
    data <- list2DF(list(g = g, x = structure(x, class = class)))
    refused <- function(code) {
      expect_error(code, paste0('"x".*<', class, ">"), class = "druid_error_column")
    }
    refused(druid(data, by = g))
    refused(key_differences(data, by = g))
    refused(ripper(g ~ x, data))
    refused(predict(one_r(g ~ x, data.frame(g, x)), data))
  }
  withr::local_timezone("UTC")
  skip_if_not_installed("lubridate")
  expect_error(run(lubridate::minutes(amounts)), "Period.*as.duration")
  spans <- lubridate::dminutes(amounts)
  expect_equal(heads_of(spans[1:200], spans[201:400]), heads_of(minutes[1:200], minutes[201:400]))
})

test_that("a label must have the same code wherever rules are counted", {
  skip_if_not_installed("haven")
  coded <- function(codes, labels = c("m", "f")) {
    tibble::tibble(g, x = haven::labelled(rep(codes, each = 200), setNames(codes, labels)))
  }
  clashes <- function(code) expect_error(code, '"x".*"m"', class = "druid_error_value_labels")
  clashes(druid(coded(1:2), coded(3:4)))
  clashes(key_differences(coded(1:2), coded(3:4, c("M", "F"))))
  clashes(evaluate_rules(druid(coded(1:2), by = g), coded(2:1)))
  clashes(predict(one_r(g ~ x, coded(1:2)), coded(3:4)))
  expect_silent(druid(coded(1:2), coded(1:2, c("M", "f "))))
  others <- coded(1:2, c("Other", "Other"))
  expect_silent(druid(others, coded(c(1L, 3L), c("Other", "f"))))
  expect_equal(record_of(druid(others, by = x))$populations, c("Other (1)", "Other (2)"))
})

test_that("a stray cell does not hide a spelling, in any number of populations", {
  spelt <- function(one, other) druid(data.frame(x = one), data.frame(x = other))
  yes <- rep(c("Yes", "No"), 100)
  expect_warning(spelt(yes, c(sub("Y", "y", yes), "Yes")), '"x".*"Yes".*"yes"')
  expect_silent(spelt(c(yes, rep("yes", 30)), c(sub("Y", "y", yes), rep("Yes", 30))))
  pairs <- list(
    c("18-24", "18\u201324"), c("1 - 2", "1-2"), c("don't", "don\u2019t"), c("1,000", "1000")
  )
  for (pair in pairs) expect_warning(spelt(pair[[1]], pair[[2]]), class = "druid_warning_spelling")
  for (pair in list(c("0.25", "25.0"), c("1.5", "5.1"), c("-1", "1"), c("2001", "1"))) {
    expect_silent(spelt(c(pair[[1]], "?"), c(pair[[2]], "?")))
  }
  sites <- data.frame(site = rep(1:4, each = 100), x = c(yes, sub("Y", "y", yes)))
  expect_warning(key_differences(sites, by = site), class = "druid_warning_spelling")
})

test_that("durations print with their unit, times of day by the clock, and copies as one value", {
  words <- function(text) readable_rules(parse_rules(text))
  expect_equal(
    words(c(
      'x >= as.difftime(60, units = "mins") & x < as.difftime(0.0625, units = "days")',
      'x < as.difftime("07:40:00", units = "secs")', 'x > as.difftime("07:40:05", units = "secs")',
      "x >= 0.3 & x <= 0.30000000000000004", "x >= 0.699999988079071 & x <= 0.7",
      "x >= 0 & x <= 5e-17", "x >= 1000000 & x <= 1000000.3"
    )),
    c(
      "1 hour <= x < 1.5 hours", "x < 07:40", "x > 07:40:05", "x = 0.3", "x = 0.7", "x = 0",
      "1000000 <= x <= 1000000.3"
    )
  )
  data <- data.frame(g, wait = minutes, z = 1:2)
  expect_output(print(druid(data, by = g)), "wait < 100 mins")
  expect_output(print(summary(key_differences(data, by = g))), "1.68 hours")
  expect_output(print(key_differences(data, by = g, outcome = wait)), "wait (mins)", fixed = TRUE)
})
