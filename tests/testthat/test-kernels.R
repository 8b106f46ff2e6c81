test_that("every instruction set's kernels agree with R", {
  withr::local_seed(1)
  for (n in c(1, 64, 511, 513, 5000)) {
    for (density in c(0.01, 0.5, 1)) {
      a <- runif(n) < 0.6
      b <- runif(n) < density
      weight <- 2^((seq_len(n) - 1) %/% 64 %% 3)
      is_listed <- weight == 1 & seq_len(n) %% 2 == 1
      stretches <- split(which(b), (which(b) - 1) %/% 192)
      starts <- cumsum(c(0, 64 * ceiling(lengths(stretches) / 64)))[seq_along(stretches)]
      places <- sequence(lengths(stretches), from = starts + 1)
      expected <- list(
        intersection = which(a & b),
        count = sum(a & b),
        weighted = c(sum(weight[a]), sum(weight[a & b]))[c(1, 2, 1, 2, 2, 1, 2)],
        found = which(a & b),
        compressed = list(places[a[b]], places)[c(1, 2, 1, 2, 2, 1, 2)],
        listed = c(sum(a & is_listed), sum(a & b & is_listed))
      )
      results <- cpp_run_kernels(a, b)
      expect_equal(names(results)[[1]], "portable")
      for (name in names(results)) expect_equal(results[[name]], expected, label = name)
    }
  }
})

test_that("every instruction set translates codes, and takes any stray one as missing", {
  withr::local_seed(1)
  for (n_values in c(1, 7, 8, 9, 16, 17, 32, 33, 100)) {
    values <- sample(1000, n_values)
    codes <- sample(c(NA, -1:(n_values + 2)), 1003, replace = TRUE)
    expected <- values[match(codes, seq_len(n_values), nomatch = n_values)]
    for (found in cpp_translate_codes(codes, values)) expect_equal(found, expected)
  }
})

test_that("every instruction set marks the places of each code", {
  withr::local_seed(1)
  for (n_sets in c(1, 2, 32, 33, 34, 300)) {
    for (n in c(5, 64, 700)) {
      codes <- sample(n_sets, n, replace = TRUE) - 1L
      expected <- outer(c(rep(-1L, 64), codes), seq_len(n_sets) - 1L, "==")
      for (marked in cpp_mark_codes(codes, n_sets)) expect_identical(marked, expected)
    }
  }
})

test_that("every instruction set adds up rows of bits", {
  withr::local_seed(1)
  for (n in c(0, 16, 48, 256, 1008)) {
    bits <- matrix(runif(512 * n) < 0:511 / 511, 512)
    for (n_digits in c(0, 4, 11, 30)) {
      right <- 37 * rowSums(bits)
      right[right >= 2^n_digits] <- NA
      for (sums in cpp_add_bits(bits, 37, n_digits)) expect_equal(sums, right)
    }
  }
})

# A longer rule's cases and hits, then those of a shorter one, mostly near the edge of significance.
random_pairs <- function(n, most) {
  all_n <- ceiling(exp(runif(n, 0, log(most))))
  all_k <- rbinom(n, all_n, rbeta(n, 0.6, 0.6))
  cases <- ceiling(all_n * runif(n)^2)
  p <- all_k / all_n
  hits <- round(cases * p + rnorm(n, sd = 2.2) * sqrt(cases * p * (1 - p)))
  cbind(cases, pmax(pmin(hits, cases, all_k), cases - (all_n - all_k), 0), all_n, all_k)
}

test_that("the preference tests, and the bounds that spare them, agree with R", {
  withr::local_seed(2)
  for (test in c("binomial", "fisher")) {
    pairs <- random_pairs(if (test == "fisher") 1500 else 6000, 2e4)
    p <- apply(pairs, 1, function(x) reference_p(x[[1]], x[[2]], x[[3]], x[[4]], test))
    for (alpha in c(0, 1e-6, 0.01, 0.05, 0.5, 1)) {
      result <- cpp_test_preference(pairs, test == "fisher", alpha)
      expect_equal(result$significant, p < alpha * (1 - 1e-10))
    }
    expect_lt(max(abs(result$p / p - 1)), 1e-9)
  }
})

test_that("no shortcut decides against the p-value, near the level and at any size", {
  withr::local_seed(6)
  m <- 20000
  for (alpha in c(0, 1e-12, 1e-4, 0.05, 0.5, 1)) {
    all_cases <- ceiling(exp(runif(m, 1, 13)))
    all_hits <- round(all_cases * abs(rbinom(m, 1, 0.5) - runif(m)^3))
    cases <- ceiling(all_cases * runif(m)^2)
    expected <- cases * all_hits / all_cases
    spread <- sqrt(expected * (1 - all_hits / all_cases))
    gap <- sample(c(-1, 1), m, TRUE) * (min(qnorm(1 - alpha / 2), 8) * spread + runif(m, -5, 5))
    hits <- pmin(pmax(round(expected + gap), 0, cases - all_cases + all_hits), cases, all_hits)
    result <- cpp_test_preference(cbind(cases, hits, all_cases, all_hits), FALSE, alpha)
    expect_identical(result$significant, result$p < alpha * (1 - 1e-12))
  }
})

test_that("the ends of the tails are exact", {
  mirrored <- cpp_test_preference(rbind(c(19, 6, 38, 21)), FALSE, 0.05)
  expect_equal(round(mirrored$p, 4), 0.0620)
  expect_false(cpp_test_preference(rbind(c(1, 1, 20, 1)), FALSE, 0.05)$significant)
  expect_true(cpp_test_preference(rbind(c(1, 1, 21, 1)), FALSE, 0.05)$significant)
})

test_that("tails are right for billions of rows", {
  pair <- rbind(c(2e9, 6e8 + 41000, 4e9, 1.2e9))
  binomial <- pbinom(6e8 - 41000, 2e9, 0.3) + pbinom(6e8 + 40999, 2e9, 0.3, lower.tail = FALSE)
  expect_equal(cpp_test_preference(pair, FALSE, 0.05)$p, binomial, tolerance = 1e-9)
  fisher <- 2 * phyper(6e8 - 41000, 1.2e9, 2.8e9, 2e9)
  expect_equal(cpp_test_preference(pair, TRUE, 0.05)$p, fisher, tolerance = 1e-7)
})
