# The labels of haven's columns, as named codes. Rules hold the codes, so a code must mean the same
# wherever a rule is counted.

# Those of one column in two frames, which errors call `places`.
shared_value_labels <- function(one, other, name, call, places = c("`df1`", "`df2`")) {
  if (is.null(one) || is.null(other) || identical(one, other)) {
    return(one %||% other)
  }
  refuse <- function(problem) {
    stop_druid(
      c(
        problem,
        i = "To compare by label, convert the column in both frames with {.fn haven::as_factor}."
      ),
      "value_labels", call, .envir = parent.frame()
    )
  }
  words <- lapply(list(one, other), function(codes) fold_spelling(text_key(names(codes))))
  twin <- match(one, other)
  i <- match(TRUE, words[[1]] != words[[2]][twin])
  if (!is.na(i)) {
    refuse(
      "In column {.val {name}}, the code {.val {one[[i]]}} stands for {.val {names(one)[[i]]}} in
       {places[[1]]} but {.val {names(other)[[twin[[i]]]]}} in {places[[2]]}."
    )
  }
  twin <- match(words[[1]], words[[2]])
  i <- match(TRUE, !is.na(twin) & !words[[1]] %in% words[[1]][one %in% other])
  if (!is.na(i)) {
    refuse(
      "In column {.val {name}}, {.val {names(one)[[i]]}} has the code {.val {one[[i]]}} in
       {places[[1]]} but {.val {other[[twin[[i]]]]}} in {places[[2]]}."
    )
  }
  c(one, other[!other %in% one])
}

# `known` is the `value_labels` of a rule table or a classifier.
check_value_labels <- function(known, schemes, call) {
  at <- match_text(names2(known), scheme_names(schemes))
  for (i in which(!is.na(at))) {
    own <- schemes[[at[[i]]]]
    shared_value_labels(known[[i]], own$value_labels, own$name, call, c("the rules", "this data"))
  }
}
