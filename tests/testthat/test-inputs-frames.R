df1 <- plain_frames()[[1]]
df2 <- plain_frames()[[2]]
expected <- druid(df1, df2)

test_that("tibbles and matrices give the same rules as data frames", {
  expect_same_rules(druid(as_tibble(df1), as.matrix(df2)), expected)
  flags <- lapply(list(df1, df2), function(frame) frame == "a" | frame == "u")
  expect_same_rules(do.call(druid, flags), do.call(druid, lapply(flags, as.data.frame)))
})

test_that("grouped tibbles and data tables give the same rules, and are not modified", {
  skip_if_not_installed("dplyr")
  skip_if_not_installed("data.table")
  table <- data.table::as.data.table(df2)
  before <- data.table::copy(table)
  expect_same_rules(druid(dplyr::group_by(df1, group), table), expected)
  expect_identical(table, before)
  both <- rbind(cbind(df1, side = 1), cbind(df2, side = 2))
  expect_same_rules(druid(data.table::as.data.table(both), by = side), expected)
  expect_same_rules(druid(dplyr::group_by(both, side), by = side), expected)
})

test_that("columns are matched by name, and those in one frame only are named in one warning", {
  expect_same_rules(druid(df1, df2[2:1]), expected)
  warnings <- capture_warnings(rules <- druid(cbind(df1, Age = 1, id = 2), cbind(df2, age = 1)))
  expect_length(warnings, 1)
  expect_match(warnings, '"id".*"Age" with "age"')
  expect_same_rules(rules, expected)
  expect_error(druid(df1[1], df2[2]), "no column in common", class = "druid_error_columns")
})

test_that("body_cols and head_cols take tidyselect, and other columns are not read", {
  wanted <- "x"
  rules <- druid(
    cbind(df1, junk = I(as.list(1:40))), df2, body_cols = starts_with("g"),
    head_cols = all_of(wanted)
  )
  expect_equal(rule_keys(rules), rule_keys(expected[startsWith(expected$head, "x"), ]))
  expect_equal(unique(druid(df1, df2, body_cols = NULL)$body), "TRUE")
  expect_error(druid(df1, df2, body_cols = nothing), "body_cols", class = "druid_error_selection")
  expect_error(druid(df1, df2, head_cols = NULL), "head_cols", class = "druid_error_selection")
})

test_that("tiny and constant frames give a valid table", {
  types <- vapply(expected, typeof, "")
  constant <- data.frame(x = rep("a", 5))
  results <- list(druid(df1[1, ], df2[30, ]), druid(df1[2], df2[2]), druid(constant, constant))
  for (rules in results) {
    expect_identical(vapply(rules, typeof, ""), types)
  }
  expect_equal(rule_keys(druid(cbind(df1, k = "c"), cbind(df2, k = "c"))), rule_keys(expected))
})

test_that("an empty result says which threshold emptied it", {
  expect_output(print(druid(df1, df1)), "min_power = 0.5")
  expect_output(print(druid(df1, df2, min_confidence = 0.99)), "min_confidence = 0.99")
  expect_output(print(druid(df1, df2, min_support = 0.9, min_power = 0.8)), "min_support")
  expect_output(print(druid(df1[2], data.frame(x = NA))), "known in both")
})

test_that("frames that cannot be read are errors that name the cause", {
  renamed <- function(name) setNames(df1, c("group", name))
  expect_error(druid(df1[0, ], df2), "`df1` has no rows", class = "druid_error_data")
  expect_error(druid(df1, 1:3), "`df2` must be a data frame", class = "druid_error_data")
  expect_error(druid(Titanic, by = Sex), "as.data.frame", class = "druid_error_data")
  expect_error(druid(df1[0], df2[0]), class = "druid_error_columns")
  expect_error(
    druid(renamed("group"), df2), 'more than one column named "group"', class = "druid_error_names"
  )
  expect_error(
    druid(renamed(""), df2), "Column 2 of `df1` has no name", class = "druid_error_names"
  )
  expect_error(druid(renamed("..."), df2), class = "druid_error_names")
  expect_error(druid(renamed("..1"), df2), class = "druid_error_names")
  for (odd in list(as.list(1:40), matrix(1:80, 40), df1, complex(40), raw(40))) {
    df1$x <- odd
    expect_error(druid(df1, df2), '"x" of `df1`', class = "druid_error_column")
  }
})

test_that("counts give the same result as repeated rows", {
  titanic <- as.data.frame(Titanic)
  rules <- druid(titanic, by = Survived, counts = Freq)
  expect_same_rules(rules, druid(titanic[rep(1:32, titanic$Freq), 1:4], by = Survived))
  expect_output(print(rules, width = 200), "1,490 rows counted from 16")

  withr::local_seed(1)
  numbers <- data.frame(x = rexp(300), y = sample(40, 300, TRUE), side = 1:2, n = rpois(300, 3)^2)
  expect_same_rules(
    all_rules(numbers, by = side, counts = "n"),
    all_rules(numbers[rep(1:300, numbers$n), 1:3], by = side)
  )
})

test_that("billions of rows do not overflow, and 2^32 are refused", {
  rules <- druid(cbind(df1, n = 1e8), cbind(df2, n = 1e8), counts = n, keep = "discriminating")
  small <- druid(df1, df2, keep = "discriminating")
  expect_setequal(
    paste(rules$body, rules$head, rules$power, rules$hits1 / 1e8),
    paste(small$body, small$head, small$power, small$hits1)
  )
  expect_error(
    druid(cbind(df1[1:2, ], n = 2^31), cbind(df2, n = 1), counts = n), "2\\^32",
    class = "druid_error_size"
  )
})

test_that("counts must be frequencies", {
  run <- function(n) druid(cbind(df1, n = n), cbind(df2, n = 1), counts = n)
  expect_error(run(0.5), "Sampling weights", class = "druid_error_counts")
  for (n in list(-1, NA_real_, Inf, "3")) {
    expect_error(run(n), '"n" of `df1`', class = "druid_error_counts")
  }
  expect_error(run(0), "no rows", class = "druid_error_data")
})

test_that("by splits one frame into two groups", {
  both <- rbind(cbind(df2, side = "b"), cbind(df1, side = "B"))
  expect_same_rules(druid(both, by = side), expected)
  expect_same_rules(druid(both, by = "side", groups = c("b", "B")), druid(df2, df1))

  three <- rbind(both, cbind(df1, side = "c"))
  expect_error(druid(three, by = side), 'groups = c\\("B", "b"\\)', class = "druid_error_groups")
  expect_same_rules(druid(three, by = side, groups = c("B", "b")), expected)
  expect_error(druid(three, by = side, groups = c("B", "z")), '"c"', class = "druid_error_groups")
  expect_error(druid(both[1:3, ], by = side), '"b"', class = "druid_error_groups")

  expect_message(rules <- druid(rbind(both, cbind(df1, side = NA)), by = side), "40 rows")
  expect_same_rules(rules, expected)
})

test_that("each population can have its own support", {
  run <- function(support) record_of(druid(df1, df2, min_support = support))$n_bodies
  expect_equal(c(run(c(0.6, 0.2)), run(c(0.2, 0.4)), run(c(df2 = 0.4, df1 = 0.2))), c(2, 4, 4))
  expect_error(run(c(a = 0.1, b = 0.1)), "min_support", class = "druid_error_argument")
})

test_that("bad arguments are errors that name the argument", {
  bad <- list(
    min_support = 10, min_support = -1, min_support = NA, min_support = "0.1",
    min_support = 1:3 / 10,
    min_confidence = 2, min_power = NULL, max_length = -1, max_length = 1.5, keep = "all",
    prefer_alpha = NaN, prefer_test = 1, missing = "drop", bins = 1, bins = Inf, threads = 0,
    min_suport = 0.2, min_sup = 0.2, by = "x", groups = 1:2
  )
  for (i in seq_along(bad)) {
    expect_error(
      do.call(druid, c(list(df1, df2), bad[i])), names(bad)[[i]], class = "druid_error_argument"
    )
  }
  expect_error(druid(df1, df2, min_suport = 0.2), "Did you mean `min_support`")
  expect_error(druid(df1, df2, 0.2), class = "druid_error_argument")
  expect_error(druid(df1), "`by`", class = "druid_error_argument")
})

test_that("very wide, very unbalanced and identifier columns work", {
  withr::local_seed(2)
  wide <- function(n, share) {
    as.data.frame(matrix(runif(n * 2000) < c(rep(share, n), rep(0.02, n * 1999)), n))
  }
  expect_equal(
    druid(wide(200, 0.6), wide(200, 0.02), max_length = 0)$head, c("V1 == TRUE", "V1 == FALSE")
  )

  many <- df1[rep(1:40, 500), ]
  few <- df2[6:25, ]
  rules <- druid(many, few)
  expect_text_gives_counts(rules, many, few)
  many$id <- paste0("a", 1:20000)
  few$id <- paste0("b", 1:20)
  with_ids <- druid(many, few, body_cols = c(group, x, id), head_cols = !id)
  expect_equal(rule_keys(with_ids), rule_keys(rules))
  ids <- druid(many, few, head_cols = c(x, id), min_confidence = 0)
  expect_equal(sum(startsWith(ids$head, "id")), 20020)
})
