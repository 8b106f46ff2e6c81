graded <- withr::with_seed(1, {
  grade <- sample(letters[1:5], 600, TRUE)
  data.frame(
    grade, x = ifelse(runif(600) < match(grade, letters) / 6, "u", "v"),
    age = round(rnorm(600, 30 + 5 * match(grade, letters), 12))
  )
})
of_grades <- function(grades) graded[graded$grade %in% grades, -1]
population_names_of <- function(...) record_of(druid(graded, by = "grade", ...))$populations

test_that("groups pool values, or set some against the rest", {
  expect_same_rules(
    druid(graded, by = grade, groups = list(c("a", "b"), c("e", "d"))),
    druid(of_grades(c("a", "b")), of_grades(c("d", "e")))
  )
  expect_same_rules(
    druid(graded, by = grade, groups = "a"), druid(of_grades("a"), of_grades(letters[2:5]))
  )
  expect_equal(population_names_of(groups = "a"), c("a", "not a"))
  expect_equal(population_names_of(groups = list(c("a", "b"))), c("a or b", "not (a or b)"))
  expect_equal(population_names_of(groups = list(low = "a", c("d", "e"))), c("low", "d or e"))
  two <- graded[graded$grade < "c", ]
  expect_identical(
    druid(two, by = grade, groups = "b"), druid(two, by = grade, groups = c("b", "a"))
  )

  found <- key_differences(graded, by = grade, groups = list(low = c("a", "b"), "c", high = "e"))
  pooled <- transform(graded, grade = c(a = "low", b = "low", c = "c", e = "high")[grade])
  expected <- key_differences(na.omit(pooled), by = grade, groups = c("low", "c", "high"))
  expect_gt(nrow(found), 0)
  expect_equal(tidy(found), tidy(expected))
})

test_that("the verbs take their groups from the rules", {
  for (groups in list("a", list(low = c("a", "b"), high = c("d", "e")), list(x = "e", y = "a"))) {
    rules <- druid(graded, by = grade, groups = groups)
    again <- evaluate_rules(rules, graded)
    expect_equal(bare(again)[count_columns], bare(rules)[count_columns])
    expect_equal(record_of(again)$populations, record_of(rules)$populations)
    expect_gt(nrow(distinct_rules(rules, graded)), 0)
    explained <- explain_rule(rules, graded, rule = 1)
    expect_equal(explained$record$populations, record_of(rules)$populations)
  }
  rules <- druid(graded, by = grade, groups = list(low = c("a", "b"), high = c("d", "e")))
  fewer <- evaluate_rules(rules, graded[graded$grade != "b", ])
  expect_equal(record_of(fewer)$sizes, c(nrow(of_grades("a")), nrow(of_grades(c("d", "e")))))
  expect_error(evaluate_rules(rules, graded[graded$grade < "c", ]), class = "druid_error_groups")
  skip_if_not_installed("arules")
  expect_length(as_arules(rules, graded), nrow(rules))
})

test_that("groups are matched by value, and bad ones are errors that help", {
  numbered <- data.frame(x = 1:3, k = 1:3 * 100000L)
  names_with <- function(groups) record_of(druid(numbered, by = k, groups = groups))$populations
  expect_equal(names_with(c(1e5, 2e5)), c("100000", "200000"))
  expect_equal(names_with(c("2e+05", "100000")), c("200000", "100000"))
  expect_equal(names_with(list(0:2 * 1e5, 3e5)), c("100000 or 200000", "300000"))
  numbered$k <- as.POSIXct("2024-01-01", tz = "UTC") + c(0, 3600, 86400)
  expect_length(names_with(numbered$k[c(1, 3)]), 2)
  numbered$k <- c(0.1 + 0.2, 0.3, 1)
  expect_equal(names_with(NULL), c("0.3", "1"))
  numbered$k <- c(0.699999988079071, 0.7, 1)
  expect_equal(names_with(NULL), c("0.7", "1"))

  refused <- list(
    list(c("a", "b"), c("b", "c")), list(c("a", "typo"), "c"), list(letters[1:5]), c("a", NA),
    list(p = "a", p = "b"), "z"
  )
  for (groups in refused) {
    expect_error(population_names_of(groups = groups), class = "druid_error_groups")
  }
  for (groups in list(list(), list("a", NULL), letters[1:3], mean)) {
    expect_error(population_names_of(groups = groups), "groups", class = "druid_error_argument")
  }
  expect_error(
    druid(read.csv(text = c("x,g", "1,no", "2,yes", "  ")), by = g),
    'groups = c\\("no", "yes"\\)', class = "druid_error_groups"
  )
})

test_that("bins give cut points for named columns", {
  expect_setequal(
    heads_of(10:40, c(18, 65, 90), bins = list(x = c(Inf, 65, 18))),
    c("x < 18", "x >= 18 & x < 65", "x >= 65")
  )
  expect_setequal(heads_of(1:3, 2:5, bins = list(x = 3)), c("x < 3", "x >= 3"))
  days <- as.Date("2024-01-01") + 0:40
  expect_match(heads_of(days, days, bins = list(x = days[[9]])), "2024-01-09")
  frame <- data.frame(x = 1:100 / 2, y = 1:100 / 2)
  heads <- all_rules(frame, frame, bins = list(2, x = 7), max_length = 0)$head
  expect_setequal(heads, c("x < 7", "x >= 7", "y < 25", "y >= 25"))

  refused <- list(
    list(z = 1), list(x = 1), list(age = "a"), list(age = c(1, NA)), list(age = Sys.Date()),
    list(age = 1, age = 2), list(c(18, 65)), c(18, 65), c(age = 18), list(age = numeric())
  )
  for (bins in refused) {
    expect_error(population_names_of(groups = "a", bins = bins), class = "druid_error_argument")
  }
})

test_that("lazy tables take the same groups and bins", {
  skip_if_not_installed("dbplyr")
  skip_if_not_installed("RSQLite")
  con <- withr::local_db_connection(DBI::dbConnect(RSQLite::SQLite()))
  lazy <- dplyr::copy_to(con, graded)
  for (groups in list("a", list(c("a", "b"), "e"))) {
    run <- function(data) druid(data, by = grade, groups = groups, bins = list(age = c(30, 50)))
    expect_same_rules(run(lazy), run(graded))
    expect_same_rules(evaluate_rules(run(graded), lazy), evaluate_rules(run(graded), graded))
  }
})

test_that("slips in the column that splits are pointed out", {
  stray <- graded
  stray$grade[which(stray$grade == "a")[1:5]] <- "A "
  for (groups in list("a", c("a", "b"))) {
    expect_warning(druid(stray, by = grade, groups = groups), '"A "')
  }
  expect_warning(key_differences(stray, by = grade), class = "druid_warning_spelling")
  expect_silent(druid(stray, by = grade, groups = list(c("a", "A "), "b")))
  expect_silent(druid(stray, by = grade, groups = c("a", "A ")))
  expect_error(druid(graded, by = Grade), '"Grade" with "grade"', class = "druid_error_selection")
  expect_error(druid(read.csv(text = c("g;x", "a;1")), by = g), '1 column: "g.x"')
})

test_that("accented text with no declared encoding, as read.csv() gives it, works everywhere", {
  skip_if_not(l10n_info()$`UTF-8`)
  undeclared <- function(x) `Encoding<-`(x, "unknown")
  accent <- function(x) undeclared(paste0("\u00e9", x))
  data <- data.frame(grade = accent(graded$grade), x = accent(graded$x))
  names(data) <- c("grade", accent("x"))
  rules <- druid(data, by = grade, groups = list(accent(c("a", "b"))))
  expect_gt(nrow(distinct_rules(rules, data)), 0)
  expect_output(print(summary(rules)), "\u00e9")
  expect_error(druid(data, by = grade), class = "druid_error_groups")
  expect_output(print(key_differences(data, by = grade)), "\u00e9")
  for (learner in list(ripper, c45_rules, one_r, rule_ensemble)) {
    expect_equal(nrow(predict(learner(grade ~ ., data), data)), 600)
  }
})
