test_that("the engine equals the literal definition on random tables", {
  withr::local_seed(1)
  seen <- c(cycles = 0, ties = 0, missing = 0, copies = 0)
  for (i in 1:240) {
    frames <- if (i %% 3 == 0) random_frames(5, c(300, 300)) else random_frames()
    names <- names(frames[[1]])
    arguments <- list(
      frames[[1]], frames[[2]],
      min_support = sample(c(0, 0.05, 0.1, 0.25), sample(1:2, 1)),
      min_confidence = sample(c(0, 0.1, 0.5), 1),
      min_power = sample(c(0, 0.2, 0.5), 1),
      max_length = sample(c(1, 2, 3, Inf, Inf), 1),
      prefer_alpha = sample(c(0.05, 0.05, 0.3), 1),
      prefer_test = if (i %% 8 == 1) "fisher" else "binomial",
      body_cols = if (i %% 5 == 0) names[-1] else names,
      head_cols = if (i %% 3 == 0) names[4:5] else names
    )
    expected <- do.call(reference_druid, arguments)
    outstanding <- do.call(druid, arguments)
    discriminating <- do.call(druid, c(arguments, keep = "discriminating"))
    expect_identical(rule_keys(outstanding), sort(expected$outstanding))
    expect_identical(rule_keys(discriminating), sort(expected$discriminating))
    expect_equal(
      unlist(
        record_of(outstanding)[c("n_bodies", "n_tests", "n_discriminating")], use.names = FALSE
      ),
      c(expected$n_bodies, sum(expected$n_tests), length(expected$discriminating))
    )
    for (record in list(record_of(outstanding), record_of(discriminating))) {
      layer <- seq_along(record$corrections)
      expect_equal(record$corrections, pmax(expected$n_tests[layer], 1) * layer * (layer + 1))
    }
    seen <- seen + c(
      expected$has_cycle, anyDuplicated(bare(discriminating)[c("head", "power")]) > 0,
      anyNA(frames[[1]]), anyDuplicated(as.list(frames[[1]])) > 0
    )
  }
  expect_true(all(seen >= 25))
})

# Cases and hits in each population for every body, from rows where the head depends on all columns.
counts_of_bodies <- function(bodies, n_rows, share) {
  do.call(cbind, lapply(c(-0.5, 0.5), function(shift) {
    rows <- matrix(runif(n_rows * ncol(bodies)) < share, n_rows)
    head <- runif(n_rows) < plogis(shift + (rows - share) %*% rnorm(ncol(bodies), sd = 0.4))
    covered <- tcrossprod(bodies, !rows) == 0
    cbind(rowSums(covered), covered %*% head)
  }))
}

test_that("selection is the same whatever its cache holds, and however it finds components", {
  withr::local_seed(2)
  bodies <- as.matrix(expand.grid(rep(list(c(FALSE, TRUE)), 7)))
  n_cyclic <- 0
  for (i in 1:15) {
    counts <- counts_of_bodies(bodies, 600, 0.75)
    nodes <- runif(nrow(bodies)) < 0.8
    own <- bodies[nodes, ]
    inside <- tcrossprod(own) == rowSums(own) & outer(rowSums(own), rowSums(own), "<")
    expected <- reference_select(reference_graph(inside, counts[nodes, ]))
    n_cyclic <- n_cyclic + attr(expected, "has_cycle")
    for (cache_entries in c(0, 200, 1e6)) {
      for (least_followed in c(1, 8, 1e6)) {
        selected <- cpp_select_among(own, counts[nodes, ], cache_entries, least_followed, engine())
        expect_equal(selected, c(expected))
      }
    }
  }
  expect_gt(n_cyclic, 5)
})

test_that("following large components gives the same rules as searching them whole", {
  withr::local_seed(5)
  bodies <- as.matrix(expand.grid(rep(list(c(FALSE, TRUE)), 14)))
  bodies <- bodies[rowSums(bodies) <= 5, ]
  for (i in 1:20) {
    counts <- counts_of_bodies(bodies, sample(c(200, 600), 1), 0.7)
    nodes <- runif(nrow(bodies)) < runif(1, 0.3, 1)
    select <- function(least_followed) {
      cpp_select_among(bodies[nodes, ], counts[nodes, ], 1e6, least_followed, engine())
    }
    expect_identical(select(1), select(1e6))
  }
})

test_that("rare values, which are stored apart, and more than 64 conditions change nothing", {
  withr::local_seed(3)
  frames <- lapply(random_frames(3, c(700, 600)), function(frame) {
    cbind(frame, place = paste0("p", sample(90, nrow(frame), TRUE, 1 / 1:90)))
  })
  arguments <- c(frames, min_support = 0, min_confidence = 0, min_power = 0.2, max_length = 2)
  choices <- list(list(head_cols = "x3"), list(head_cols = "place", body_cols = c("x1", "x2")))
  for (roles in choices) {
    expected <- do.call(reference_druid, c(arguments, roles))
    expect_identical(rule_keys(do.call(druid, c(arguments, roles))), sort(expected$outstanding))
  }
})

test_that("the order of populations, rows, columns and levels, and threads, change nothing", {
  withr::local_seed(4)
  in_any_order <- function(rules) {
    rules$body <- vapply(strsplit(rules$body, " & "), function(x) toString(sort(x)), "")
    rule_keys(rules)
  }
  for (i in 1:10) {
    frames <- random_frames(9, c(3000, 2000))
    run <- function(df1, df2, ...) druid(df1, df2, min_support = 0.02, min_power = 0.3, ...)
    rules <- run(frames[[1]], frames[[2]], threads = 1)
    expect_identical(run(frames[[1]], frames[[2]], threads = 2), rules)

    swapped <- run(frames[[2]], frames[[1]])
    names(swapped) <- chartr("12", "21", names(swapped))
    expect_identical(bare(swapped), bare(rules))

    shuffled <- lapply(frames, function(frame) {
      list2DF(lapply(frame[sample(nrow(frame)), ], factor, levels = sample(letters[1:4])))
    })
    expect_identical(run(shuffled[[1]], shuffled[[2]]), rules)
    expect_identical(
      in_any_order(run(sample(frames[[1]]), sample(frames[[2]]))), in_any_order(rules)
    )
  }
})

test_that("any number of threads merge equal rows, and scan every body once", {
  withr::local_seed(1)
  data <- as.data.frame(matrix(sample(letters[1:3], 8 * 6e4, TRUE), ncol = 8))
  data$group <- data$V1 == "a" & data$V2 == "b" | runif(6e4) < 0.4
  run <- function(data, ...) {
    druid(data, by = "group", min_support = 0.002, min_power = 0.3, keep = "discriminating", ...)
  }
  rules <- run(data, threads = 1)
  for (threads in 2:5) expect_identical(run(data, threads = threads), rules)
  tally <- vctrs::vec_count(data)
  counted <- run(cbind(tally$key, n = tally$count), counts = "n")
  expect_equal(tibble::as_tibble(counted), tibble::as_tibble(rules), ignore_attr = TRUE)
  expect_gt(nrow(rules), 1000)
})

test_that("threads that share the selection of one head find the same rules", {
  withr::local_seed(6)
  frames <- lapply(c(0.1, 0.2), function(share) {
    data.frame(matrix(runif(600 * 26) < 0.85, 600), rare = runif(600) < share)
  })
  run <- function(threads) {
    druid(
      frames[[1]], frames[[2]],
      head_cols = rare, min_power = 0.2, max_length = 5, threads = threads
    )
  }
  rules <- run(1)
  expect_gt(record_of(rules)$n_discriminating, 2e4)
  for (threads in c(2, 2, 4)) expect_identical(run(threads), rules)
})

test_that("rules are ranked by evidence, p-value, power, length and text", {
  withr::local_seed(5)
  rules <- do.call(all_rules, random_frames(5, c(20, 20)))
  ranks <- with(rules, {
    is_weak <- p_adjusted >= 0.05
    is_partial <- !is_weak & length > 0 & p_body >= 0.05
    order(is_weak, is_partial, p_value, -power, length, body, head, method = "radix")
  })
  expect_gt(anyDuplicated(bare(rules)[c("power", "p_value", "length")]), 0)
  expect_equal(ranks, seq_len(nrow(rules)))
})

test_that("a threshold means the decimal or the fraction that was typed", {
  frame <- function(hits, n) data.frame(x = rep(c("a", "b"), c(hits, n - hits)))
  has_rule <- function(df1, df2, ...) 'x == "a"' %in% druid(df1, df2, ...)$head
  expect_true(has_rule(frame(4, 10), frame(5, 10), min_power = 0.2))
  expect_false(has_rule(frame(4, 10), frame(5, 10), min_power = 0.200000000000001))
  expect_true(has_rule(frame(1, 10), frame(3, 10), min_power = 2 / 3))
  expect_true(has_rule(frame(7, 100), frame(0, 10), min_confidence = 0.07))
  expect_false(has_rule(frame(7, 100), frame(0, 10), min_confidence = 0.0700001))
  expect_false(has_rule(frame(1, 10), frame(1, 10), min_power = 1e-300))

  n_bodies <- function(support) {
    record_of(druid(frame(7, 100), frame(7, 100), min_support = support))$n_bodies
  }
  expect_equal(c(n_bodies(0.07), n_bodies(0.0700001)), c(3, 2))
})

test_that("the public data sets give the expected rules", {
  cases <- read.csv(shared_path("expected", "cases.csv"))
  data <- lapply(
    setNames(nm = unique(cases$data)), function(name) Filter(is.factor, read_shared(name))
  )
  for (case in split(cases, cases$name)) {
    frame <- data[[case$data]]
    frame[[case$class]] <- frame[[case$class]] != case$value1
    rules <- do.call(druid, c(
      list(frame, by = case$class),
      case[c("min_support", "min_confidence", "min_power", "max_length")]
    ))
    expected <- read.csv(shared_path("expected", paste0(case$name, ".csv.gz")))
    expect_identical(rule_keys(rules), rule_keys(expected), label = case$name)
    expect_equal(record_of(rules)$n_bodies, case$conditions)
    expect_equal(record_of(rules)$n_discriminating, case$discriminating)
  }
})
