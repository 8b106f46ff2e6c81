weather <- data.frame(
  outlook = c("sunny", "overcast", "rain")[c(1, 1, 2, 3, 3, 3, 2, 1, 1, 3, 1, 2, 2, 3)],
  temperature = c(85, 80, 83, 70, 68, 65, 64, 72, 69, 75, 75, 72, 81, 71),
  humidity = c(85, 90, 78, 96, 80, 70, 65, 95, 70, 80, 70, 90, 75, 80),
  windy = c(0, 1, 0, 0, 0, 1, 1, 0, 0, 0, 1, 1, 0, 1) == 1,
  play = c("no", "yes")[c(1, 1, 2, 2, 2, 1, 2, 1, 2, 2, 2, 2, 2, 1)]
)

planted <- function(n, noise) {
  withr::local_seed(1)
  data <- as.data.frame(replicate(6, sample(letters[1:3], n, TRUE)))
  truth <- (data$V1 == "a" & data$V2 == "b") | (data$V3 == "c" & data$V4 == "a")
  cbind(data, class = xor(truth, runif(n) < noise))
}

sorted_bodies <- function(bodies) {
  sort(vapply(strsplit(bodies, " & "), function(x) paste(sort(x), collapse = " & "), ""))
}

planted_bodies <- c('V1 == "a" & V2 == "b"', 'V3 == "c" & V4 == "a"')

test_that("a search of one step finds the condition that trying them all finds", {
  for (seed in 1:4) {
    withr::local_seed(seed)
    data <- data.frame(
      x = rnorm(400), y = round(rnorm(400), 1), z = sample(letters[1:4], 400, TRUE)
    )
    data$class <- data$x * (seed %% 2) - data$y / 2 + (data$z == "a") + rnorm(400) > 1
    data$x[1:20] <- NA
    cuts <- function(name) {
      values <- number_text(sort(unique(data[[name]]))[-1])
      c(paste(name, "<", values), paste(name, ">=", values))
    }
    bodies <- c(cuts("x"), cuts("y"), sprintf('z == "%s"', letters[1:4]))
    bodies <- c(bodies, "is.na(x)", "!is.na(x)")
    all <- rule_quality(data.frame(body = bodies, head = "class == TRUE"), data)
    all <- all[all$hits >= 2 & all$accuracy >= 0.5, ]
    for (measure in c("accuracy", "laplace", "m_estimate", "foil_gain", "likelihood_ratio")) {
      model <- sequential_covering(
        class ~ ., data, measure = measure, prune = FALSE, max_length = 1, max_rules = 1
      )
      expect_equal(rule_quality(model$rules, data)[[measure]], max(all[[measure]]))
    }
  }
})

test_that("RIPPER and C4.5rules recover planted rules through noise", {
  data <- planted(3000, noise = 0.1)
  expect_identical(sorted_bodies(seeded(ripper, class ~ ., data)$rules$body), planted_bodies)
  rules <- tidy(seeded(c45_rules, class ~ ., data))
  is_major <- rules$class == "TRUE" & rules$cases >= 10
  expect_identical(sorted_bodies(rules$body[is_major]), planted_bodies)
})

test_that("sequential covering recovers planted rules in both directions", {
  data <- planted(1000, noise = 0)
  for (search in c("general_to_specific", "specific_to_general")) {
    model <- seeded(sequential_covering, class ~ ., data, search = search, beam = 3)
    expect_identical(sorted_bodies(model$rules$body), planted_bodies)
  }
})

test_that("a beam finds a rule that a greedy search misses", {
  data <- expand.grid(a = c(TRUE, FALSE), b = c(TRUE, FALSE), copy = 1:20)
  data$class <- data$a & data$b
  data$lure <- data$class & data$copy <= 5
  first_rule <- function(beam) {
    sequential_covering(class ~ a + b + lure, data, beam = beam, max_rules = 1)$rules$body
  }
  # A pure rule cannot be refined, so it takes no place in the beam.
  expect_identical(first_rule(1), "a == TRUE & b == TRUE")
  data$lure[2] <- TRUE
  expect_identical(first_rule(1), "lure == TRUE & a == TRUE")
  expect_identical(sorted_bodies(first_rule(3)), "a == TRUE & b == TRUE")
})

test_that("sequential covering keeps to its class order and its stopping rule", {
  data <- iris[c(1:20, 51:80, 101:150), ]
  order_of <- function(...) {
    unique(as.character(tidy(sequential_covering(Species ~ ., data, ...))$class))
  }
  expect_identical(order_of(), levels(iris$Species))
  expect_identical(order_of(order = "prevalence"), rev(levels(iris$Species)))
  expect_identical(
    order_of(order = "cost", costs = c(setosa = 2, versicolor = 3, virginica = 1)),
    c("versicolor", "setosa", "virginica")
  )
  noisy <- mixed_examples(500, 1)
  model <- sequential_covering(
    class ~ flag + size + `odd name`, noisy, prune = FALSE,
    min_cases = 8, min_accuracy = 0.6, max_rules = 2, max_length = 2
  )
  rules <- head(tidy(model), -1)
  expect_gt(nrow(rules), 1)
  expect_true(all(rules$hits >= 8 & rules$accuracy >= 0.6 & parse_rules(rules$body)$length <= 2))
  expect_lte(max(table(rules$class)), 2)
})

test_that("each CN2 rule is significant on the rows that it decides", {
  data <- planted(600, noise = 0.2)
  rules <- head(tidy(cn2(class ~ ., data, alpha = 0.001)), -1)
  counts <- cbind(rules$n_FALSE, rules$n_TRUE)
  expected <- outer(rules$cases, prop.table(table(data$class)))
  statistics <- 2 * rowSums(counts * log(counts / expected), na.rm = TRUE)
  expect_gt(min(statistics), qchisq(0.999, 1))
  expect_gt(nrow(cn2(class ~ ., data, alpha = 1)$rules), nrow(rules))
})

test_that("1R gives the known rules for the weather data", {
  model <- one_r(play ~ outlook + windy, weather)
  expect_identical(model$rules$body, sprintf('outlook == "%s"', c("overcast", "rain", "sunny")))
  expect_identical(model$rules$class, c("yes", "yes", "no"))
  expect_equal(glance(model)$accuracy, 10 / 14)

  # With buckets of 3, the intervals end after 80 and after 95.
  rules <- tidy(one_r(play ~ humidity, weather, min_cases = 3))[1:3, ]
  expect_identical(as.character(rules$class), c("yes", "no", "yes"))
  expect_identical(cbind(rules$cases, rules$hits), cbind(c(9, 4, 1), c(7, 3, 1)))
})

test_that("1R treats a missing value as a value", {
  data <- data.frame(x = rep(c("a", NA), 10), class = c("p", "q"))
  expect_identical(one_r(class ~ x, data)$rules$body, c('x == "a"', "is.na(x)"))
  data$x <- addNA(data$x)
  expect_identical(classes_of(one_r(class ~ x, data), data), data$class)
})

test_that("C4.5rules builds on Quinlan's tree for the weather data", {
  model <- seeded(c45_rules, play ~ ., weather)
  expect_identical(glance(model)$accuracy, 1)
  expect_identical(
    sorted_bodies(model$rules$body[model$rules$class == "no"]),
    c('humidity >= 78 & outlook == "sunny"', 'outlook == "rain" & windy == TRUE')
  )
})

test_that("thresholds are round numbers well inside the gap", {
  cut_between <- function(low, high) {
    one_r(class ~ x, data.frame(x = rep(c(low, high), 10), class = c("a", "b")))$rules$body[[1]]
  }
  expect_identical(cut_between(1.9, 3), "x < 2.5")
  expect_identical(cut_between(4L, 5L), "x < 5")
  expect_identical(cut_between(812, 1190), "x < 1000")
  expect_identical(
    cut_between(as.Date("2024-01-01"), as.Date("2024-01-02")), 'x < as.Date("2024-01-02")'
  )
})

test_that("the learners fit public data whose rules are known to exist", {
  mushroom <- read_shared("mushroom")
  for (learner in list(ripper, c45_rules, cn2, sequential_covering)) {
    fit <- glance(seeded(learner, class ~ ., mushroom))
    expect_gt(fit$accuracy, 0.999)
    expect_lt(fit$rules, 20)
  }
  expect_match(one_r(class ~ ., mushroom)$rules$body, "^odor ==")
})

# A search skips bins of values only among 1,024 rows or more, so the weighted one tries every cut.
test_that("skipping bins of values changes no rule", {
  searches <- c(
    learners[c("cn2", "cn2_entropy", "cn2_unordered", "covering", "covering_foil")],
    function(...) cn2(..., prune = FALSE),
    function(...) sequential_covering(..., measure = "foil_gain", beam = 1, min_accuracy = 0.8),
    function(...) sequential_covering(..., measure = "likelihood_ratio")
  )
  data <- mixed_examples(1000, 4)
  weights <- rep_len(10:12, nrow(data))
  repeated <- data[rep(seq_along(weights), weights), ]
  for (search in searches) {
    weighted <- suppressMessages(search(class ~ ., data, weights = weights))
    expect_identical(search(class ~ ., repeated)$rules, weighted$rules)
  }
})

test_that("each rule from a tree of thousands of leaves needs all its conditions", {
  withr::local_seed(1)
  n <- 10000
  data <- as.data.frame(replicate(8, sample(c(letters[1:4], NA), n, TRUE, c(5, 5, 5, 5, 1))))
  data$class <- xor(data$V1 %in% c("a", "b") & !data$V2 %in% "a", runif(n) < 0.2)
  data$V3[data$class & runif(n) < 0.3] <- "a"
  pessimistic <- function(conditions, class, weights) {
    covered <- run_bodies(paste(c("TRUE", conditions), collapse = " & "), data)
    cases <- sum(weights[covered])
    e <- sum(weights[covered & data$class != class]) + 0.5
    z <- qnorm(0.75)
    if (e < 1) {
      return(1 - 0.25^(1 / cases))
    }
    (e + z^2 / 2 + z * sqrt(e * (1 - e / cases) + z^2 / 4)) / (cases + z^2)
  }
  for (weights in list(NULL, sample(3, n, TRUE))) {
    rules <- seeded(c45_rules, class ~ ., data, weights = weights)$rules
    expect_gt(nrow(rules), 10)
    rises <- Map(function(conditions, class) {
      error <- function(kept) pessimistic(kept, class, if (is.null(weights)) rep(1, n) else weights)
      vapply(seq_along(conditions), function(t) error(conditions[-t]), 0) - error(conditions)
    }, strsplit(rules$body, " & "), rules$class)
    expect_gt(min(unlist(rises)), 0)
    shuffled <- sample(n)
    again <- seeded(c45_rules, class ~ ., data[shuffled, ], weights = weights[shuffled])
    expect_identical(again$rules, rules)
  }
})
