#' Boil rules down to a short list
#'
#' Many rules are one finding told in different ways, and many are chance. `distinct_rules()` keeps
#' one rule for each finding, with the best evidence first. `folded_rules()` accounts for the rest.
#'
#' Rules are folded in four steps.
#'
#' 1. **Needless condition.** A condition is dropped if the test behind `p_body` does not show that
#'    it changes the gap, and the rule without it favours the same population and is significant, or
#'    else no further from it. This repeats until no condition can go. The shorter rule may be one
#'    that [druid()] did not return, such as one just under a threshold.
#' 2. **Not significant.** Of the rules of a search, only the significant ones go on.
#' 3. **Mirror image.** Two rules with one body are one finding if their heads split its cases
#'    between them, as `x == TRUE` and `x == FALSE` do. All the rules on a two-valued column are
#'    told from one side of it: that of the rule with the best evidence, or of two such the one with
#'    more power.
#' 4. **Overlap, or special case.** A rule's hits are the rows that satisfy its body and its head.
#'    From the best evidence down, a rule is folded into the first kept rule that favours the same
#'    population and either has nearly the same hits, or has the same head and most of its hits. A
#'    rule whose every condition changes the gap is never folded into one made of some of its
#'    conditions.
#'
#' The order of evidence is that of [druid()]'s result. Rules from [evaluate_rules()] are kept even
#' if they are not significant, and are folded only into rules that were given, so that their
#' p-values still hold.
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
#'   many of the original rules each row represents, counting itself if it was among them.
#'
#'   `folded_rules()` returns a tibble of the dropped rules' `body` and `head`, the `reason`, and
#'   the rule that stands for each: `kept` (its row in `rules`), `kept_body` and `kept_head`. These
#'   are `NA` for a rule that was dropped as not significant.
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
  refuse_key_differences(
    rules, "Key differences are distinct already: each is tested given the others.", call
  )
  check_rule_table(rules)
  check_share(overlap)
  engine <- engine(threads)
  record <- record_of(rules)
  record$lacks_gap_test <- NULL
  given <- read_given(rules$body, rules$head, record, call)
  roles <- list(counts = enquo(counts), by = enquo(by))
  with_memory_advice(advice = "Filter the rules first.", call = call, {
    populations <- read_like(record, df1, df2, roles, engine, call)
    compiled <- compile_source(rules, given, populations, engine, call)
    record$mirrors <- find_mirrors(rules$head, given, compiled, engine)
    heads <- if (record$origin == "search") best_sides(rules, record$mirrors) else rules$head
    given$head <- pick_rules(given$head, match(heads, rules$head))
    pool <- shorten_rules(rules, heads, given, record, compiled, engine)
    mirror <- fold_mirrors(pool$columns, pool$given, compiled, engine)
    folds <- fold_overlaps(
      pool, which(mirror == seq_along(mirror)), overlap, record, compiled, engine
    )
  })
  mirrored <- mirror[pool$into]
  final <- folds$into[mirrored]
  is_narrower <- folds$is_narrower[mirrored]
  reasons <- list(
    "needless condition" = pool$columns$length[pool$into] < rules$length,
    "mirror image" = heads != rules$head | mirrored != pool$into,
    overlap = final != mirrored & !is_narrower, "special case" = is_narrower
  )
  distinct_table(rules, pool$columns, final, reason_text(reasons), record)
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
  table[c(order(kept, na.last = NA), which(is.na(folded$kept_body))), ]
}

match_rules <- function(rules, among) {
  text <- function(x) vctrs::data_frame(body = x$body, head = x$head)
  vctrs::vec_match(text(rules), text(among))
}

# Each rule's head, with every two-valued column told from the side of its best rule.
best_sides <- function(rules, mirrors) {
  rows <- which(rules$head %in% names(mirrors))
  heads <- rules$head[rows]
  keys <- list(
    -evidence_grades(rules)[rows], rules$p_value[rows], -rules$power[rows], enc2utf8(heads)
  )
  rank <- do.call(order, c(keys, method = "radix"))
  replace(rules$head, rows[rank], one_sided(heads[rank], mirrors))
}

# The rules that are left once needless conditions are dropped, each once and ranked by evidence:
# their `columns`, and themselves as `given`. `into` is the one that each of `rules` became, or NA
# if that was not significant.
shorten_rules <- function(rules, heads, given, record, compiled, engine) {
  is_search <- record$origin == "search"
  left <- cpp_shorten_rules(
    with_given(compiled, given), record$corrections, significance_level, !is_search, engine
  )
  from <- left$from
  is_new <- !left$is_given
  given <- pick_given(given, from)
  given$body <- keep_columns(given$body, is_new, left, compiled)
  body <- rules$body[from]
  body[is_new] <- rule_text(drop_unused_terms(pick_rules(given$body, is_new)))

  columns <- rule_columns(body, heads[from], left$length, left$evidence, record)
  if (record$corrected_for %in% c("earlier", "key")) {
    columns[c("p_adjusted", "p_body")] <- list(rules$p_adjusted[from], rules$p_body[from])
  }
  rank <- evidence_order(columns, record, left$evidence$log_p)
  list(
    columns = new_data_frame(lapply(columns, `[`, rank)), given = pick_given(given, rank),
    into = order(rank)[left$into]
  )
}

# `bodies`, where those that are `is_new` have only the columns that are `left` to them.
keep_columns <- function(bodies, is_new, left, compiled) {
  use_of <- function(rule, column) rule * as.double(length(compiled$schemes)) + column
  rule <- rule_of_use(bodies)
  doubtful <- which(is_new[rule])
  needed <- use_of(rep.int(which(is_new), left$length[is_new]), left$column)
  is_needed <- use_of(rule[doubtful], compiled$column[bodies$term[doubtful]]) %in% needed
  keep_uses(bodies, replace(rep(TRUE, length(rule)), doubtful, is_needed))
}

# For each rule, the row of its mirror image if that comes earlier, or else its own.
fold_mirrors <- function(rules, given, compiled, engine) {
  column <- head_columns(given$head)
  key <- function(hits1, hits2) {
    vctrs::data_frame(body = rules$body, column = column, hits1 = hits1, hits2 = hits2)
  }
  mirror <- vctrs::vec_match(
    key(rules$cases1 - rules$hits1, rules$cases2 - rules$hits2), key(rules$hits1, rules$hits2)
  )
  rows <- seq_len(nrow(rules))
  later <- which(mirror < rows)
  if (length(later) > 0) {
    # Heads that were written by hand can have such counts and still share rows.
    both <- pick_given(given, mirror[later])
    own <- pick_given(given, later)
    shared <- count_given(
      compiled, replace(both, "body", list(conjoin(own$body, own$head))), engine
    )
    later <- later[shared$hits1 + shared$hits2 == 0]
  }
  replace(rows, later, mirror[later])
}

# For each row of the pool, the row that it folds `into`, and whether it `is_narrower`. Only those
# that are `open` take part.
fold_overlaps <- function(pool, open, overlap, record, compiled, engine) {
  known <- list(
    hits1 = pool$columns$hits1, hits2 = pool$columns$hits2,
    direction = match(direction_of(pool$columns), c(-1, 0, 1), 0L),
    needs_body = evidence_grades(pool$columns, record) == 3L
  )
  hits <- with_given(compiled, pick_given(pool$given, open))
  found <- cpp_fold_overlaps(hits, lapply(known, `[`, open), record$sizes, overlap, engine)
  rows <- seq_len(nrow(pool$columns))
  list(
    into = replace(rows, open, open[found$into]), is_narrower = rows %in% open[found$is_narrower]
  )
}

# `reasons` is named logical vectors, which are NA for a rule that was not significant.
reason_text <- function(reasons) {
  code <- Reduce(function(code, holds) 2L * code + holds, reasons, 0L)
  bits <- 2L^(rev(seq_along(reasons)) - 1L)
  text <- vapply(
    seq_len(sum(bits)), function(own) toString(names(reasons)[bitwAnd(own, bits) > 0]), ""
  )
  replace(c("duplicate", text)[code + 1L], is.na(code), "not significant")
}

# `final` is the row of `pool` that stands for each of `rules`, or NA.
distinct_table <- function(rules, pool, final, reason, record) {
  kept <- sort(unique(final))
  columns <- lapply(pool, `[`, kept)
  given <- match_rules(columns, rules)
  for (name in setdiff(names(rules), rule_table_columns)) {
    columns[[name]] <- vctrs::vec_slice(rules[[name]], given)
  }

  # A list that is folded again still accounts for the rules that it first came from.
  is_original <- if (is.null(record$added)) {
    rep(TRUE, nrow(rules))
  } else {
    is.na(match_rules(rules, record$added))
  }
  dropped <- which(replace(is_original, given[!is.na(given)], FALSE))
  folded <- vctrs::data_frame(
    body = rules$body[dropped], head = rules$head[dropped], reason = reason[dropped],
    final = final[dropped]
  )
  if (!is.null(record$folded)) {
    before <- new_data_frame(record$folded)
    row <- match_rules(list(body = before$kept_body, head = before$kept_head), rules)
    before$final <- final[row]
    before$reason[is.na(before$final)] <- "not significant"
    folded <- vctrs::vec_rbind(before[!is.na(row) | is.na(before$kept_body), names(folded)], folded)
  }
  is_added <- !is_original[given] %in% TRUE
  columns$stands_for <- tabulate(folded$final, nrow(pool))[kept] + !is_added
  record$added <- list(body = columns$body[is_added], head = columns$head[is_added])
  record$folded <- c(
    .subset(folded, c("body", "head", "reason")),
    list(kept_body = pool$body[folded$final], kept_head = pool$head[folded$final])
  )
  new_rule_table(columns, record)
}
