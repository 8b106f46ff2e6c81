risky_rows <- function(n, seed) {
  withr::local_seed(seed)
  data <- data.frame(
    x = runif(n), z = replace(rnorm(n), runif(n) < 0.1, NA), job = sample(letters[1:6], n, TRUE),
    noise = runif(n)
  )
  data$log_odds <- -3 + 2 * (
    data$x > 0.7 & data$job %in% c("b", "e")
  ) + 1.5 * is.na(data$z) + (data$x < 0.2)
  data$class <- ifelse(runif(n) < plogis(data$log_odds), "bad", "good")
  data
}

test_that("the scorecard, added up in plain R, gives the predictions", {
  data <- mixed_examples(600, 1)
  for (formula in list(class ~ ., flag ~ ., real ~ .)) {
    model <- suppressMessages(rule_ensemble(formula, data))
    rules <- tidy(model)
    expect_gt(sum(!rules$default), 0)
    fires <- run_bodies(rules$body, data)
    if (is.null(rules[["class"]])) {
      expect_equal(predict(model, data)$.pred, c(fires %*% rules$weight))
      expect_equal(rules$mean, apply(fires, 2, function(rows) mean(data$real[rows], na.rm = TRUE)))
    } else {
      odds <- exp(fires %*% (rules$weight * outer(rules$class, levels(rules$class), `==`)))
      expect_equal(unname(as.matrix(predict(model, data, type = "prob"))), odds / rowSums(odds))
      expect_equal(as.integer(predict(model, data)$.pred_class), max.col(odds, "first"))
    }
    expect_equal(rules$cases, colSums(fires[!is.na(data[[model$outcome$name]]), ]))
    expect_equal(
      predict(model, data, type = "rule")$.pred_rules,
      apply(fires[, !rules$default], 1, which, simplify = FALSE)
    )
    expect_identical(predict(unserialize(serialize(model, NULL)), data), predict(model, data))
    expect_equal(nrow(augment(model, data)), 600)
    expect_output(print(summary(model)), "Rules by column")
  }
})

test_that("it finds the true rules of a rare class, and is calibrated", {
  model <- rule_ensemble(class ~ . - log_odds, risky_rows(20000, 1))
  expect_setequal(model$rules$body[1:2], c('job %in% c("b", "e") & x >= 0.7', "is.na(z)"))
  fresh <- augment(model, risky_rows(20000, 2))
  expect_lt(mean(abs(qlogis(fresh$.pred_bad) - fresh$log_odds)), 0.2)
  expect_equal(mean(fresh$.pred_bad), mean(fresh$class == "bad"), tolerance = 0.05)
})

test_that("pure noise seldom gets a rule", {
  withr::local_seed(1)
  has_rules <- replicate(60, {
    data <- data.frame(matrix(rnorm(200 * 8), 200), y = sample(c("p", "q"), 200, TRUE))
    nrow(rule_ensemble(y ~ ., data, max_rules = 1)$rules) > 0
  })
  expect_lte(mean(has_rules), 0.1)
})

test_that("order, threads, counts and the scale of weights change nothing", {
  withr::local_seed(2)
  data <- risky_rows(5000, 3)[-5]
  model <- rule_ensemble(class ~ ., data)
  expect_identical(
    rule_ensemble(class ~ ., data[sample(5000), 5:1], threads = 1)$rules, model$rules
  )

  titanic <- as.data.frame(Titanic)
  expect_equal(
    rule_ensemble(Survived ~ ., titanic, weights = Freq)$rules,
    rule_ensemble(Survived ~ ., titanic[rep(1:32, titanic$Freq), 1:4])$rules
  )
  weights <- runif(5000)
  weighted <- rule_ensemble(class ~ ., data, weights = weights)
  expect_equal(rule_ensemble(class ~ ., data, weights = 1000.5 * weights)$rules, weighted$rules)
  expect_false(identical(weighted$rules$weight, model$rules$weight))
})

test_that("limits hold, and odd outcomes get an answer or an error", {
  model <- rule_ensemble(Species ~ ., iris, max_rules = 2, max_length = 1)
  expect_equal(glance(model)$rules, 2)
  expect_equal(anyDuplicated(rule_ensemble(Species ~ ., iris)$rules[c("body", "class")]), 0)
  expect_equal(
    predict(rule_ensemble(mpg ~ ., mtcars, max_rules = 0), mtcars)$.pred, rep(mean(mtcars$mpg), 32)
  )
  expect_equal(
    predict(rule_ensemble(y ~ x, data.frame(x = 1:9, y = 2)), data.frame(x = 1))$.pred, 2
  )
  one_class <- rule_ensemble(Species ~ ., iris[1:50, ])
  expect_equal(as.character(predict(one_class, iris[51, ])$.pred_class), "setosa")
  expect_true(all(predict(one_class, iris, type = "prob") > 0))
  expect_error(
    rule_ensemble(y ~ x, data.frame(x = 1:2, y = c(1, Inf))), class = "druid_error_outcome"
  )
  expect_error(
    rule_ensemble(y ~ x, data.frame(x = 1:600, y = gl(300, 2))), class = "druid_error_outcome"
  )
  expect_error(
    predict(rule_ensemble(mpg ~ ., mtcars), mtcars, type = "prob"), class = "druid_error_argument"
  )
  expect_error(rule_classifier(model, iris), class = "druid_error")
})

test_that("it prints as a scorecard, and plots", {
  model <- rule_ensemble(Survived ~ ., as.data.frame(Titanic), weights = Freq)
  expect_snapshot(model)
  skip_if_not_installed("ggplot2")
  withr::local_pdf(NULL)
  expect_setequal(
    with(ggplot2::layer_data(ggplot2::autoplot(model)), xmin + xmax), model$rules$weight
  )
  expect_silent(plot(rule_ensemble(Species ~ ., iris)))
  expect_silent(plot(rule_ensemble(mpg ~ ., mtcars, max_rules = 0)))
})

test_that("verbs on rules read the bodies of means, or say why they cannot", {
  model <- rule_ensemble(len ~ ., ToothGrowth)
  means <- key_differences(ToothGrowth, by = supp, outcome = len)
  expect_equal(mentions(means, "dose"), means$length > 0)
  expect_equal(Matrix::colSums(rule_matrix(means, ToothGrowth))[["TRUE"]], 60)
  for (rules in list(model, tidy(model), means)) {
    expect_error(rule_quality(rules, ToothGrowth), "not a mean", class = "druid_error_rules")
  }
  table <- tidy(rule_ensemble(Species ~ ., iris))
  expect_error(rule_classifier(table, iris), "is an ensemble", class = "druid_error_rules")
  expect_equal(format_points(0), "+0.00")
})
