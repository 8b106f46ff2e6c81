conditions_of <- function(body) rule_text(split_conditions(parse_rules(body)))

test_that("verdicts agree with druid(), and causes lie inside or around the rule", {
  verdicts <- character()
  for (seed in 1:3) {
    data <- tangled_groups(seed)
    search <- function(...) druid(data, by = group, min_power = 0.3, head_cols = c(d, e), ...)
    rules <- search()
    all <- search(keep = "discriminating")
    for (i in round(seq(1, nrow(all), length.out = 25))) {
      why <- explain_rule(rules, data, rule = all[i, ])
      verdicts <- c(verdicts, why$verdict)
      expect_equal(why$nodes$verdict == "outstanding", !is.na(match_rules(why$nodes, rules)))
      expect_equal(why$nodes$hits1[[1]], all$hits1[[i]])
      if (why$verdict != "outstanding") {
        pair <- lapply(why$nodes$body[if (why$verdict == "removed") 2:1 else 1:2], conditions_of)
        expect_true(all(pair[[1]] %in% pair[[2]]))
        expect_true(why$nodes$verdict[[2]] %in% c("outstanding", "blocked"))
      }
      arcs <- why$arcs
      is_significant <- pmin(arcs$p_value1, arcs$p_value2) < 0.05
      expect_equal(arcs$prefers_longer, arcs$longer_has_more_power & is_significant)
    }
  }
  expect_setequal(verdicts, c("outstanding", "blocked", "removed"))
})

test_that("the p-value is the binomial tail", {
  own <- c(body = 'Age == "Adult"', head = 'Sex == "Female"')
  why <- explain_rule(titanic_rules(), titanic_counts, counts = Freq, rule = own)
  pair <- why$nodes[1:2, ][order(why$nodes$length[1:2]), ]
  n <- pair$cases2[[2]]
  p <- pair$confidence2[[1]]
  tail <- sum(dbinom(0:n, n, p)[abs(0:n - n * p) >= abs(pair$hits2[[2]] - n * p)])
  expect_equal(why$arcs$p_value2[why$arcs$from + why$arcs$to == 3], tail)
  expect_snapshot(why)

  skip_if_not_installed("igraph")
  graph <- igraph::as.igraph(why)
  expect_equal(igraph::V(graph)$body, why$nodes$body)
  expect_equal(igraph::as_edgelist(graph, names = FALSE), cbind(why$arcs$from, why$arcs$to))
})

test_that("a rule outside the graph gets its reason", {
  data <- cbind(tangled_groups(1), same = "k")
  rules <- druid(data, by = group, max_length = 2, min_confidence = 0.5, body_cols = !e)
  reason <- function(body, head) {
    paste(explain_rule(rules, data, rule = c(body = body, head = head))$reason, collapse = " ")
  }
  expect_match(reason("TRUE", 'a == "a"'), "under min_power = 0.5")
  expect_match(reason("TRUE", "f > 2"), "under min_confidence = 0.5")
  expect_match(reason("f > 1.5", 'a == "a"'), "under min_support = 0.1")
  expect_match(reason('a == "z"', 'b == "a"'), "holds in no row")
  expect_match(reason('a == "a"', 'b == "z"'), "head holds in none")
  expect_match(reason("is.na(e)", 'e == "a"'), "also in its body")
  expect_match(reason('e == "a"', 'a == "a"'), "did not use the column e in bodies")
  expect_match(reason("TRUE", "f > 0.7"), "was not searched.*not one of the values or intervals")
  expect_match(reason('a == "a" & b == "a" & c == "a"', 'd == "a"'), "stopped at 2")
})

test_that("a condition is known by its rows, and one that always holds adds nothing", {
  people <- cbind(titanic_counts, same = "k")
  rules <- druid(people, by = Survived, counts = Freq)
  explain <- function(body) {
    explain_rule(rules, people, counts = Freq, rule = c(body = body, head = 'Sex != "Male"'))
  }
  expect_equal(explain('Class %in% c("2nd", "4th")')$verdict, "outstanding")
  why <- explain('Class == "2nd" & same == "k"')
  expect_equal(why$nodes$verdict[1:2], c("removed", "outstanding"))
  expect_match(why$reason, "same = k holds in every row")
})

test_that("other data and bad rules are refused", {
  data <- tangled_groups(1)
  rules <- druid(data, by = group)
  expect_error(explain_rule(rules, data[-1, ], rule = 1), class = "druid_error_other_data")
  shuffled <- transform(data, group = rev(group))
  expect_error(explain_rule(rules, shuffled, rule = 1), class = "druid_error_other_data")
  expect_error(explain_rule(rules, data), class = "druid_error_argument")
  expect_error(explain_rule(rules, data, rule = 1e6), class = "druid_error_argument")
  code <- c(body = "stop('run')", head = 'a == "a"')
  expect_error(explain_rule(rules, data, rule = code), class = "druid_error_rule_text")
})
