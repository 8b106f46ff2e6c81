test_that("coverage and accuracy match the tax table", {
  tax <- data.frame(
    Status = c("Single", "Married", "Divorced")[c(1, 2, 1, 2, 3, 2, 3, 1, 2, 1)],
    Class = c("No", "Yes")[c(1, 1, 1, 1, 2, 1, 1, 2, 1, 2)]
  )
  quality <- rule_quality(data.frame(body = 'Status == "Single"', head = 'Class == "No"'), tax)
  expect_equal(c(quality$coverage, quality$accuracy), c(0.4, 0.5))
})

test_that("the measures match the worked example", {
  data <- data.frame(
    x = c(1, 1, 2, 3, 3), class = c("+", "-", "+", "+", "-"), n = c(50, 5, 2, 8, 95)
  )
  rules <- data.frame(body = c("x == 1", "x == 2", "x == 4"), head = 'class == "+"')
  quality <- rule_quality(rules, data, weights = n)
  expect_identical(quality, rule_quality(rules, data[rep(1:5, data$n), ]))
  expect_equal(round(quality$likelihood_ratio, 2), c(99.94, 5.66, 0))
  expect_equal(round(qchisq(quality$p_value, 1, lower.tail = FALSE), 2), c(69.27, 3.92, 0))
  expect_equal(quality$accuracy, c(50 / 55, 1, NA))
  expect_equal(quality$laplace, c(51 / 57, 3 / 4, 1 / 2))
  expect_equal(quality$m_estimate, c(50.75 / 57, 2.75 / 4, 0.375))
  expect_equal(quality$foil_gain, c(50 * (log2(50 / 55) - log2(0.375)), -2 * log2(0.375), 0))
  expect_equal(rule_quality(rules, data, weights = n, m = 8)$m_estimate[[2]], 5 / 10)
})

test_that("a table of no rules gives an empty result", {
  model <- one_r(Species ~ ., iris)
  none <- rule_quality(model, iris)[0, ]
  tables <- list(
    data.frame(body = character(), head = character()), tidy(model)[0, ], druid(iris, iris)
  )
  for (rules in tables) {
    expect_identical(rule_quality(rules, iris), none)
    expect_identical(rule_quality(rules, iris, m = 2, weights = Sepal.Width), none)
    expect_error(rule_quality(rules, 1), class = "druid_error")
    expect_equal(dim(rule_matrix(rules, iris)), c(150, 0))
    expect_identical(mentions(rules, "Species"), logical())
    expect_s3_class(check_rules(rules, iris), "tbl_df")
    # No head names the class to predict.
    expect_error(rule_classifier(rules, iris), "has no rows", class = "druid_error_rules")
  }
})
