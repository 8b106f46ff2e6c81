#' Boil rules down to a short list
#'
#' Many rules are one finding told in different ways. `distinct_rules()` keeps one rule for each
#' finding, with the best evidence first. `folded_rules()` says which stands for each one dropped.
#'
#' Rules are folded in three steps.
#'
#' 1. **Needless condition.** A condition is dropped if it fails the test behind `p_body`, and the
#'    rule without it favours the same population with a `p_value` that is no larger. This repeats
#'    until no condition can go. The shorter rule may be one that [druid()] did not return, such as
#'    one just under a threshold. Rules from [evaluate_rules()] are folded only into rules that were
#'    given, so that their p-values still hold.
#' 2. **Mirror image.** Two rules with one body are one finding if their heads split its cases
#'    between them, as `x == TRUE` and `x == FALSE` do. The one with more power is kept.
#' 3. **Overlap, or special case.** A rule's hits are the rows that satisfy its body and its head.
#'    From the best evidence down, a rule is folded into the first kept rule that favours the same
#'    population and either has nearly the same hits, or has the same head and most of its hits.
#'
#' The best evidence is that of significant rules with no needless condition, then of other
#' significant rules, each by rising `p_value`.
#'
#' @param rules A result of [druid()] or [evaluate_rules()], or some of its rows. For
#'   `folded_rules()`, a result of `distinct_rules()`.
#' @param df1,df2,by,counts The data that `rules` was counted in, given as to [druid()]: frames
#'   or lazy tables. With one, `by` is by default the column that `rules` used.
#' @param overlap The least share of hits that two rules must have in common: of the hits of either
#'   (Jaccard's index) or, for a special case, of its own. The two populations are weighted equally.
#'   Lower it for a shorter list.
#' @inheritParams druid
#' @return `distinct_rules()` returns a `druid_rules` table with one more column: `stands_for`, how
#'   many of `rules` each row represents, counting itself if it was among them.
#'
#'   `folded_rules()` returns a tibble of the dropped rules' `body` and `head`, the `reason`, and
#'   the rule that stands for each: `kept` (its row in `rules`), `kept_body` and `kept_head`.
#' @export
#' @examples
#' people <- as.data.frame(Titanic)
#' rules <- druid(people, by = Survived, counts = Freq)
#' short <- distinct_rules(rules, people, counts = Freq)
#' short
#' folded_rules(short)
distinct_rules <- function(rules, df1, df2, ..., by = NULL, counts = NULL, overlap = 0.7,
                           threads = getOption("druid.threads", 2)) {
  check_no_dots(...)
  call <- current_env()
  check_rule_table(rules)
  check_share(overlap)
  engine <- engine(threads)
  record <- record_of(rules)
  given <- read_given(rules$body, rules$head, record, call)
  roles <- list(counts = enquo(counts), by = enquo(by))
  with_memory_advice(advice = "Filter the rules first.", call = call, {
    populations <- read_like(record, df1, df2, roles, engine, call)
    compiled <- compile_source(rules, given, populations, engine, call)
    shortened <- shorten_rules(rules, given, compiled, engine)
    given$body <- shortened$rules
    first <- vctrs::vec_unique_loc(shortened$key)
    n_tests <- max(record$n_tests, length(first))
    counted <- weigh_given(compiled, pick_given(given, first), n_tests, engine)
    pool <- rule_table(
      shortened$body[first], rules$head[first], counted$length, counted$evidence, record
    )
    rank <- evidence_order(pool)
    pool <- pool[rank, ]
    given <- pick_given(given, first[rank])
    own <- vctrs::vec_match(shortened$key, vctrs::vec_slice(shortened$key, first[rank]))
    mirror <- fold_mirrors(pool, given, shortened$key$body[first[rank]], compiled, engine)[own]
    folds <- fold_overlaps(pool, given, sort(unique(mirror)), overlap, compiled, engine)[mirror, ]
  })
  reasons <- cbind(
    "needless condition" = shortened$is_shorter, "mirror image" = mirror != own,
    overlap = folds$into != mirror & !folds$is_narrower, "special case" = folds$is_narrower
  )
  distinct_table(rules, pool, folds$into, reasons)
}

#' @rdname distinct_rules
#' @export
folded_rules <- function(rules) {
  check_rule_table(rules)
  folded <- record_of(rules)$folded
  if (is.null(folded)) {
    stop_druid("{.arg rules} must be a result of {.fn distinct_rules}.", "rules", current_env())
  }
  kept <- match_rules(list(body = folded$kept_body, head = folded$kept_head), rules)
  table <- tibble::as_tibble(append(folded, list(kept = kept), after = 3))
  table[order(kept, na.last = NA), ]
}

match_rules <- function(rules, among) {
  text <- function(x) vctrs::data_frame(body = x$body, head = x$head)
  vctrs::vec_match(text(rules), text(among))
}

# The bodies without their needless conditions, as `rules` and as the text `body`; whether each
# `is_shorter`; and a `key` that is the same for rules that differ only in the order of conditions.
shorten_rules <- function(rules, given, compiled, engine) {
  record <- record_of(rules)
  alpha <- significance_level / max(record$n_tests, 1)
  all <- gather_conditions(given$body)
  needed <- cpp_shorten_rules(with_rules(compiled, all, given$head, given$unknown), alpha, engine)
  uses <- function(rules, column) vctrs::data_frame(rule = rule_of_use(rules), column = column)
  is_needed <- vctrs::vec_in(
    uses(all, compiled$column[all$term]), uses(needed, needed$column[needed$item])
  )
  left <- keep_uses(all, is_needed)
  text <- term_text(all$terms)
  key_of <- function(bodies) {
    bodies$term <- bodies$term[order(rule_of_use(bodies), compiled$column[bodies$term])]
    vctrs::data_frame(body = rule_text(bodies, text), head = rules$head)
  }
  key <- key_of(left)
  own_key <- key_of(all)
  same <- vctrs::vec_match(key, own_key)
  is_shorter <- left$length < all$length & (record$origin == "search" | !is.na(same))
  key$body[!is_shorter] <- own_key$body[!is_shorter]
  body <- ifelse(is.na(same), rule_text(left, text), rules$body[same])
  list(
    rules = keep_uses(all, is_needed | !is_shorter[rule_of_use(all)]),
    body = replace(rules$body, is_shorter, body[is_shorter]), key = key, is_shorter = is_shorter
  )
}

# For each rule, the row of its mirror image if that comes earlier, or else its own.
fold_mirrors <- function(rules, given, body_key, compiled, engine) {
  column <- head_columns(given$head)
  key <- function(hits1, hits2) {
    vctrs::data_frame(body = body_key, column = column, hits1 = hits1, hits2 = hits2)
  }
  mirror <- vctrs::vec_match(
    key(rules$cases1 - rules$hits1, rules$cases2 - rules$hits2), key(rules$hits1, rules$hits2)
  )
  rows <- seq_len(nrow(rules))
  later <- which(mirror < rows)
  # Heads that were written by hand can have such counts and still share rows.
  both <- pick_given(given, mirror[later])
  both$body <- pick_rules(conjoin(given$body, given$head), later)
  shared <- weigh_given(compiled, both, 1, engine)$evidence
  later <- later[shared$hits1 + shared$hits2 == 0]
  replace(rows, later, mirror[later])
}

# For each of the `open` rows, the row that it folds `into`, and whether it `is_narrower`.
fold_overlaps <- function(rules, given, open, overlap, compiled, engine) {
  folds <- vctrs::data_frame(into = seq_len(nrow(rules)), is_narrower = FALSE)
  direction <- sign(rules$confidence1 - rules$confidence2)
  for (rows in vctrs::vec_split(open, direction[open])$val) {
    hits <- with_rules(compiled, pick_rules(conjoin(given$body, given$head), rows))
    heads <- match(rules$head[rows], rules$head)
    found <- cpp_fold_overlaps(hits, heads, record_of(rules)$sizes, overlap, engine)
    folds$into[rows] <- rows[found$into]
    folds$is_narrower[rows] <- found$is_narrower
  }
  folds
}

# `final` is the row of `pool` that stands for each of `rules`.
distinct_table <- function(rules, pool, final, reasons) {
  kept <- sort(unique(final))
  result <- pool[kept, ]
  given <- match_rules(result, rules)
  for (name in setdiff(names(rules), rule_table_columns)) {
    result[[name]] <- vctrs::vec_slice(rules[[name]], given)
  }
  result$stands_for <- tabulate(final, nrow(pool))[kept]

  dropped <- setdiff(seq_len(nrow(rules)), given)
  reasons <- t(cbind(reasons, duplicate = rowSums(reasons) == 0)[dropped, , drop = FALSE])
  record <- record_of(rules)
  record$folded <- list(
    body = rules$body[dropped],
    head = rules$head[dropped],
    reason = cpp_join_runs(rownames(reasons), row(reasons)[reasons], colSums(reasons), ", ", ""),
    kept_body = pool$body[final[dropped]],
    kept_head = pool$head[final[dropped]]
  )
  attr(result, "druid") <- record
  result
}
