noise <- function(n, seed = 1) {
  withr::local_seed(seed)
  data.frame(class = sample(c("p", "q"), n, TRUE), matrix(runif(5 * n), n))
}

# One box holds the class, and a fifth of the rows are mislabelled.
noisy_box <- function(n, seed = 1) {
  data <- noise(n, seed)
  withr::local_seed(seed + 100)
  data$class <- xor(data$X1 > 0.5 & data$X2 > 0.3, runif(n) < 0.2)
  data
}

for (name in names(learners)) {
  learner <- learners[[name]]

  test_that(paste(name, "takes no account of the scale of importance weights"), {
    data <- mixed_examples(300, 1)
    fit <- function(weights) seeded(learner, class ~ ., data, weights = weights)
    expect_identical(fit(rep(100, 300)), fit(NULL))
    by_class <- c(1, 2, 18)[data$class]
    expect_identical(fit(by_class * 1000), fit(by_class / 7))
    skip_if_not_installed("hardhat")
    uneven <- rep_len(1:7, 300)
    expect_identical(fit(hardhat::importance_weights(uneven * 100)), fit(uneven * 1e-300))
  })

  test_that(paste(name, "learns from whether a value is missing"), {
    withr::local_seed(1)
    columns <- list(
      rnorm(500), sample(letters[1:9], 500, TRUE), runif(500) < 0.5,
      ordered(sample(4, 500, TRUE)), Sys.Date() + sample(50, 500, TRUE)
    )
    for (x in columns) {
      for (n_missing in c(100, 400)) {
        is_missing <- seq_along(x) <= n_missing
        data <- data.frame(z = rnorm(500), x = replace(x, is_missing, NA), class = is_missing)
        if (is.character(x) && n_missing == 400) data$x <- addNA(data$x)
        model <- seeded(learner, class ~ ., data)
        expect_identical(classes_of(model, data), as.character(is_missing))
        if (name != "one_r") expect_lte(nrow(model$rules), 2)
      }
    }
  })
}

test_that("the rule for missing values is is.na()", {
  data <- noise(2000)
  data$class <- data$X1 < 0.2
  data$X1[data$class] <- NA
  for (learner in list(ripper, c45_rules, sequential_covering)) {
    expect_true("is.na(X1)" %in% seeded(learner, class ~ ., data)$rules$body)
  }
})

test_that("the rule for known values is !is.na()", {
  for (values in list(letters, c(TRUE, FALSE), 1:50)) {
    data <- data.frame(x = c(rep_len(values, 100), rep(NA, 300)))
    data$class <- is.na(data$x)
    expect_identical(seeded(ripper, class ~ x, data)$rules$body, "!is.na(x)")
  }
})

test_that("class weights do not defeat pruning", {
  data <- noise(3000)
  data$class <- seq_len(3000) <= 150
  weights <- ifelse(data$class, 19, 1)
  for (learner in list(ripper, cn2, sequential_covering)) {
    expect_lte(nrow(seeded(learner, class ~ ., data, weights = weights)$rules), 5)
  }
})

test_that("even counts are frequencies in a small table, or when marked so", {
  table <- data.frame(x = c("a", "b"), class = c("p", "q"), n = 50)
  expect_identical(glance(seeded(ripper, class ~ x, table, weights = n))$nobs, 100)
  skip_if_not_installed("hardhat")
  weights <- hardhat::frequency_weights(rep(3L, 150))
  expect_identical(glance(one_r(Species ~ ., iris, weights = weights))$nobs, 450)
})

test_that("whole weights that look unlike counts get a message", {
  weights <- 1000 + 1:200
  expect_message(
    one_r(class ~ ., noise(200), weights = weights), class = "druid_message_frequencies"
  )
  table <- expand.grid(x = 1:100, class = c("p", "q"))
  expect_silent(one_r(class ~ ., table, weights = weights))
})

test_that("sequential covering and CN2 stop short of noise, unless told not to", {
  held_out <- noisy_box(5000, 2)
  for (learner in learners[c("covering", "covering_upward", "cn2", "cn2_unordered")]) {
    model <- seeded(learner, class ~ ., noisy_box(10000))
    expect_lt(nrow(model$rules), 40)
    expect_gt(mean(classes_of(model, held_out) == held_out$class), 0.78)
  }
  for (learner in list(sequential_covering, cn2)) {
    expect_lt(nrow(learner(class ~ ., noise(5000))$rules), 5)
    expect_gt(nrow(learner(class ~ ., noise(5000), prune = FALSE)$rules), 20)
  }
})

test_that("a pruned search of one step finds the best condition that passes the test", {
  for (seed in 1:3) {
    data <- noisy_box(600, seed)[c("X1", "class")]
    values <- number_text(sort(data$X1)[-1])
    bodies <- c(paste("X1 <", values), paste("X1 >=", values))
    all <- rule_quality(data.frame(body = bodies, head = "class == TRUE"), data)
    n_true <- sum(data$class)
    deviance <- function(hits, cases) {
      2 * lchoose(cases, hits) - 2 * dbinom(hits, cases, hits / cases, log = TRUE)
    }
    statistic <- deviance(n_true, 600) - deviance(all$hits, all$cases) -
      deviance(n_true - all$hits, 600 - all$cases)
    model <- sequential_covering(class ~ ., data, measure = "accuracy", max_length = 1)
    expect_equal(tidy(model)$accuracy[[1]], max(all$accuracy[statistic >= 1.3 * log(600)]))
  }
})
