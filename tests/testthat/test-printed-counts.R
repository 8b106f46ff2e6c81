# Whatever is done to a table, each count and share that it prints is that of a recount in plain R.

# A `state` is some `rules`, the `data` that they were last counted in, and how `missing` was
# treated.
random_step <- function(state, fresh, other) {
  rules <- state$rules
  rows <- sample(nrow(rules), sample(nrow(rules), 1))
  evaluate <- function(rules, data) {
    groups <- sample(c("p", "q"))
    list(
      rules = evaluate_rules(rules, data, by = "side", groups = groups, missing = state$missing),
      data = data
    )
  }
  steps <- list(
    function() list(rules = rules[rows, ]),
    function() list(rules = vctrs::vec_slice(rules, rows)),
    function() list(rules = dplyr::arrange(dplyr::filter(rules, power > 0.3), head)),
    function() list(rules = dplyr::mutate(rules, note = "x")),
    function() list(rules = dplyr::ungroup(dplyr::slice_head(dplyr::group_by(rules, head), n = 2))),
    function() list(rules = rbind(rules, rules[rows, ])),
    function() list(rules = dplyr::bind_rows(rules, other)),
    function() list(rules = vctrs::vec_rbind(rules, other)),
    function() list(rules = dplyr::mutate(rules, hits1 = rev(rules$hits1))),
    function() list(rules = replace(rules, "body", rev(rules$body))),
    function() list(rules = unserialize(serialize(rules, NULL))),
    function() {
      evaluate(read.csv(text = capture.output(write.csv(rules, row.names = FALSE))), state$data)
    },
    function() evaluate(rules, state$data),
    function() evaluate(rules, fresh)
  )
  if (inherits(rules, "druid_rules")) {
    steps <- c(steps, rep(list(function() list(rules = distinct_rules(rules, state$data))), 3))
  }
  changed <- sample(steps, 1)[[1]]()
  replace(state, names(changed), changed)
}

# The hits and cases of a rule on one side.
recount <- function(body, head, side, state) {
  rows <- state$data[state$data$side == side, ]
  holds <- function(text) eval(str2lang(text), rows) %in% TRUE
  is_known <- !is.na(rows[[all.vars(str2lang(head))]])
  cases <- holds(body) & (is_known | state$missing == "level" | startsWith(head, "is.na"))
  c(sum(cases & holds(head)), sum(cases))
}

found_in <- function(text, pattern) unlist(regmatches(text, gregexpr(pattern, text, perl = TRUE)))
numbers_in <- function(text) as.numeric(gsub(",", "", found_in(text, "[0-9][0-9,.]*")))

# `shares` were printed for `counts`, which has hits and cases in turn.
are_shares_of <- function(shares, counts) {
  exact <- 100 * counts[c(TRUE, FALSE)] / counts[c(FALSE, TRUE)]
  exact <- exact[!is.na(exact)]
  rounding <- ifelse(grepl(".", shares, fixed = TRUE), 0.1, 0.5) + 1e-9
  length(shares) == length(exact) && all(abs(numbers_in(shares) - exact) <= rounding)
}

expect_true_printing <- function(state) {
  rules <- state$rules
  lines <- capture.output(print(rules, n = 8, width = 500))
  if (!inherits(rules, "druid_rules")) {
    return(testthat::expect_match(lines[[1]], "^# A tibble"))
  }
  sides <- found_in(lines[[1]], "(?<=side = )[pq]")
  testthat::expect_equal(numbers_in(lines[[1]])[[1]], nrow(rules))
  testthat::expect_equal(
    utils::tail(numbers_in(lines[[1]]), 2), as.vector(table(state$data$side)[sides])
  )
  n_significant <- numbers_in(found_in(lines, "^# [0-9,]+ significant"))
  testthat::expect_equal(sum(n_significant), sum(rules$p_adjusted < 0.05))
  testthat::expect_true(
    all(
      rules$power >= max(numbers_in(found_in(lines, "power >= [0-9.]*[0-9]")), -Inf) - 1e-12,
      na.rm = TRUE
    )
  )

  table <- lines[!startsWith(lines, "#")]
  counts <- unlist(lapply(seq_len(min(nrow(rules), 8)), function(i) {
    lapply(sides, recount, body = rules$body[[i]], head = rules$head[[i]], state = state)
  }))
  testthat::expect_equal(numbers_in(found_in(table, "[0-9,]+/[0-9,]+")), as.numeric(counts))
  testthat::expect_true(are_shares_of(found_in(table, "[0-9.]+%"), counts))

  summary <- summary(rules, n = 2)
  for (part in summary[c("differences", "missing", "rules")]) {
    for (i in seq_len(nrow(part))) {
      sentence <- part$sentence[[i]]
      counts <- sapply(
        found_in(sentence, "(?<=side = )[pq]"), recount, body = part$body[[i]],
        head = part$head[[i]], state = state
      )
      testthat::expect_equal(numbers_in(found_in(sentence, "\\([0-9,]+ of [0-9,]+\\)")), c(counts))
      testthat::expect_true(are_shares_of(found_in(sentence, "[0-9.]+%"), counts))
    }
  }
}

test_that("after any chain of verbs, what is printed equals a recount", {
  skip_if_not_installed("dplyr")
  withr::local_seed(1)
  kinds <- character()
  for (run in 1:25) {
    frames <- random_frames(sample(3:4, 1), sample(c(120, 400, 1500), 2, TRUE))
    all <- cbind(do.call(rbind, frames), side = rep(c("p", "q"), vapply(frames, nrow, 1L)))
    all$size <- replace(
      round(rnorm(nrow(all), all$side == "p"), 1), runif(nrow(all)) < 0.2 * (all$side == "q"), NA
    )
    parts <- split(all, rep_len(1:2, nrow(all)))
    state <- list(data = parts[[1]], missing = sample(c("omit", "level"), 1))
    mine <- function(groups) druid(state$data, by = side, groups = groups, missing = state$missing)
    groups <- sample(c("p", "q"))
    state$rules <- mine(groups)
    other <- utils::head(mine(rev(groups)), 3)
    for (step in 1:6) {
      expect_true_printing(state)
      kinds <- c(kinds, class(state$rules)[[1]])
      if (nrow(state$rules) == 0) break
      state <- random_step(state, parts[[2]], other)
    }
  }
  expect_gt(min(table(kinds)[c("druid_rules", "tbl_df")]), 20)
})
