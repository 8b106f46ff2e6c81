test_that("the matrix marks the rows where the text is TRUE, across blocks", {
  rules <- head(druid(tangled_groups(1), by = group), 12)
  data <- tangled_groups(2, n = 40000)
  texts <- list(both = paste(rules$body, "&", rules$head), body = rules$body, head = rules$head)
  for (part in names(texts)) {
    matrix <- rule_matrix(rules, data, part = part)
    expect_true(methods::validObject(matrix))
    expect_identical(unname(as.matrix(matrix) == 1), unname(sapply(texts[[part]], holds_in, data)))
  }
  expect_equal(dim(rule_matrix(rules[0, ], data)), c(40000, 0))
  expect_equal(dim(rule_matrix(rules, data[0, ])), c(0, 12))
  withr::local_options(druid.max_memory = 1000)
  expect_error(rule_matrix(rules, data), class = "druid_error_memory")
})

test_that("rewritten conditions read back as the same terms", {
  text <- c(
    '`a b` %in% c("x\\n", NA)', "x %in% NA", "!is.na(x)", "x >= -0.1 & x < 1e+22", "y == TRUE",
    'd > as.Date("2024-01-31")', 't <= as.POSIXct("2024-01-31 09:30:00", tz = "Asia/Tokyo")'
  )
  expect_identical(rule_text(split_conditions(parse_rules(text))), text)
})

test_that("mentions() reads columns, not text", {
  rules <- data.frame(
    body = c("wage > 1", 'job == "age"', "age > 1 & age < 5 & wage > 1", "TRUE"),
    head = c("x == 1", "x == 1", "x == 1", "age == 1")
  )
  expect_equal(mentions(rules$body, "age"), c(FALSE, FALSE, TRUE, FALSE))
  expect_equal(mentions(rules, "age"), c(FALSE, FALSE, TRUE, TRUE))
  expect_equal(mentions(rules, c("age", "x"), match = "all"), c(FALSE, FALSE, TRUE, FALSE))
  expect_equal(mentions(rules, c("wage", "x"), match = "only"), c(TRUE, FALSE, FALSE, FALSE))
  expect_equal(mentions(rules[0, ], "age"), logical())
})
