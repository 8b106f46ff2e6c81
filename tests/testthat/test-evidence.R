test_that("p_value, p_adjusted and p_body follow their definitions", {
  withr::local_seed(1)
  n_small <- 0
  for (i in 1:6) {
    frames <- random_frames(4, c(1500, 1000))
    rules <- druid(frames[[1]], frames[[2]], min_power = 0.1, keep = "discriminating")
    rules <- rules[seq_len(min(nrow(rules), 40)), ]
    m <- record_of(rules)$corrections[rules$length + 1]
    read <- function(text) {
      parts <- regmatches(text, gregexpr('x[0-9]|(?<=")[a-c](?=")', text, perl = TRUE))[[1]]
      setNames(parts[seq_along(parts) %% 2 == 0], parts[seq_along(parts) %% 2 == 1])
    }
    p_body <- mapply(function(body, head) {
      own <- reference_counts(frames, body, names(head), head)
      p <- vapply(seq_along(body), function(i) {
        reference_condition_p(own, reference_counts(frames, body[-i], names(head), head))
      }, 1)
      if (length(p) == 0) NA else max(p)
    }, lapply(rules$body, read), lapply(rules$head, read))
    p_value <- mapply(reference_fisher, rules$cases1, rules$hits1, rules$cases2, rules$hits2)
    expect_equal(log(rules$p_value), log(as.numeric(p_value)), tolerance = 1e-9)
    expect_equal(rules$p_adjusted, pmin(1, m * rules$p_value))
    expect_equal(log(rules$p_body), log(pmin(1, m * as.numeric(p_body))), tolerance = 1e-9)
    n_small <- n_small + sum(rules$p_body < 1, na.rm = TRUE)
  }
  expect_gt(n_small, 10)
})

test_that("the test of a condition is exact in small, empty and huge tables", {
  withr::local_seed(5)
  cells <- expand.grid(y = c(TRUE, FALSE), side = 1:2, x = c(TRUE, FALSE))
  for (i in 1:150) {
    n <- rpois(8, sample(c(0.3, 3, 30, 3000), 1) * runif(8, 0.5, 1.5)) * rbinom(8, 1, 0.9) +
      c(0, 1, 0, 1, 0, 0, 0, 0)
    counts <- function(n) c(n[1] + n[2], n[1], n[3] + n[4], n[3])
    result <- evaluate_rules(
      data.frame(body = "x == TRUE", head = "y == TRUE"), cbind(cells, n), by = side, counts = n
    )
    expected <- reference_condition_p(counts(n[1:4]), counts(n[1:4] + n[5:8]))
    expect_equal(log(max(result$p_body, 1e-280)), log(max(expected, 1e-280)), tolerance = 1e-7)
  }
  n <- c(9, 1, 1, 9, 1, 9, 9, 1) * 2e8
  expect_equal(druid(cbind(cells, n), by = side, counts = n)$p_body[[1]], 0)
})

test_that("an overall rule has one verdict in every view and at every depth", {
  data <- tangled_groups(2)
  for (heads in list("f", names(data)[-1])) {
    p <- sapply(list(0, 1, Inf), function(depth) {
      rules <- druid(
        data, by = group, head_cols = all_of(heads), max_length = depth, keep = "discriminating"
      )
      listed <- summary(rules)$differences[1, ]
      views <- list(listed, rules, distinct_rules(rules, data), evaluate_rules(rules, data))
      vapply(views, function(view) log(view$p_adjusted[match_rules(listed, view)]), 1)
    })
    expect_equal(c(p), rep(p[[1]], 12))
    expect_lt(p[[1]], log(0.05))
  }
})

test_that("a search ranks its rules as the views rank any table", {
  for (seed in 1:5) {
    rules <- druid(tangled_groups(seed), by = group, min_power = 0.1, keep = "discriminating")
    expect_gt(length(unique(evidence_grades(rules))), 1)
    reversed <- rules[rev(seq_len(nrow(rules))), ]
    expect_identical(evidence_order(reversed), rev(seq_len(nrow(rules))))
  }
})

test_that("p-values too small for a double still rank the rules", {
  df1 <- data.frame(x = c("a", "b", "z"), n = c(2e4, 3e4, 1))
  rules <- druid(df1, data.frame(x = "z", n = 1e5), counts = n, min_power = 1)
  expect_equal(rules$p_value, c(0, 0))
  expect_equal(rules$head, c('x == "b"', 'x == "a"'))
})

noise <- function(n, n_columns) {
  list2DF(
    setNames(
      replicate(n_columns, sample(c("a", "b"), n, TRUE), FALSE), paste0("n", seq_len(n_columns))
    )
  )
}

test_that("shuffled populations give many rules but hardly ever a significant one", {
  withr::local_seed(2)
  frame <- do.call(rbind, random_frames(9, c(150, 150)))
  runs <- replicate(100, {
    rules <- druid(cbind(frame, side = sample(rep(1:2, 150))), by = side)
    c(nrow(rules), any(rules$p_adjusted < 0.05))
  })
  expect_gt(median(runs[1, ]), 10)
  expect_lte(mean(runs[2, ]), 0.05)
})

test_that("a planted rule comes back, significant", {
  withr::local_seed(3)
  planted <- 'n1 == "a" & n2 == "b"'
  runs <- replicate(40, {
    frames <- lapply(c(0.8, 0.2), function(share) {
      frame <- noise(1500, 6)
      cbind(frame, y = runif(1500) < ifelse(frame$n1 == "a" & frame$n2 == "b", share, 0.5))
    })
    rules <- druid(frames[[1]], frames[[2]])
    rules <- rules[is_significant(rules) & rules$head == "y == TRUE", ]
    c(any(startsWith(rules$body, planted)), any(passes_both(rules) & rules$body == planted))
  })
  expect_true(all(runs[1, ]))
  # The preference test has a level of 5%, so now and then it prefers the rule with a noise
  # condition.
  expect_gte(mean(runs[2, ]), 0.85)
})

test_that("p_body exposes irrelevant bodies on a head that just misses min_power", {
  withr::local_seed(4)
  runs <- replicate(60, {
    rules <- druid(
      cbind(noise(1000, 10), y = runif(1000) < 0.6), cbind(noise(1000, 10), y = runif(1000) < 0.32)
    )
    irrelevant <- rules[rules$head == "y == TRUE" & rules$length > 0, ]
    c(sum(is_significant(irrelevant)), all(irrelevant$p_body >= 0.05))
  })
  expect_gt(median(runs[1, ]), 5)
  expect_gte(mean(runs[2, ]), 0.95)
})

test_that("a condition is needed if it changes the gap, not if it only predicts the head", {
  withr::local_seed(6)
  run <- function(share) {
    data <- cbind(noise(3000, 5), side = 0:1)
    data$y <- runif(3000) < share(data$side, data$n1 == "a", data$n2 == "a")
    rules <- druid(data, by = side, head_cols = y)
    short <- distinct_rules(rules, data)
    c(
      any(rules$length > 0 & passes_both(rules)), any(short$length > 0), 'n1 == "a"' %in% short$body
    )
  }
  uniform <- replicate(30, run(function(side, a, b) plogis(-2.5 + side + 2 * a + 1.5 * b)))
  expect_lte(max(rowMeans(uniform)), 0.05)
  interaction <- replicate(20, run(function(side, a, b) plogis(-1.5 + 0.7 * side + 1.5 * side * a)))
  expect_gte(mean(interaction[3, ]), 0.95)
  # Overall, this head is under min_confidence. Otherwise the overall rule can remove the segment's.
  confined <- replicate(20, run(function(side, a, b) a * (0.04 + 0.12 * side)))
  expect_gte(mean(confined[3, ]), 0.95)
})

test_that("confint() gives the intervals of Newcombe (1998)", {
  interval <- function(hits1, n1, hits2, n2) {
    frame <- function(hits, n) data.frame(x = c(TRUE, FALSE), n = c(hits, n - hits))
    rule <- data.frame(body = "TRUE", head = "x == TRUE")
    result <- confint(evaluate_rules(rule, frame(hits1, n1), frame(hits2, n2), counts = n))
    round(
      unlist(
        result[c("lower1", "upper1", "lower2", "upper2", "lower", "upper")], use.names = FALSE
      ), 4
    )
  }
  expect_equal(interval(81, 263, 15, 148)[1:4], c(0.2553, 0.3662, 0.0624, 0.1605))
  expect_equal(interval(56, 70, 48, 80)[5:6], c(0.0524, 0.3339))
  expect_equal(interval(9, 10, 3, 10)[5:6], c(0.1705, 0.8090))
  expect_equal(interval(0, 10, 0, 20)[5:6], c(-0.1611, 0.2775))
  expect_equal(interval(10, 10, 0, 20)[5:6], c(0.6791, 1))
})

test_that("confint() widens the intervals of mined rules for the search", {
  rules <- do.call(druid, plain_frames())
  expect_setequal(rules$length, 0:1)
  for (i in seq_len(nrow(rules))) {
    level <- 1 - 0.05 / c(4 * 2, 8 * 6)[[rules$length[[i]] + 1]]
    expect_equal(confint(rules, i), confint(rules, i, level = level, adjust = FALSE))
  }
  expect_true(all(confint(rules)$lower < confint(rules, adjust = FALSE)$lower))
  expect_equal(confint(rules, 2), confint(rules)[2, ])
  expect_equal(nrow(confint(rules[0, ])), 0)
  expect_error(confint(rules, level = 95), "`level`", class = "druid_error_argument")
})
