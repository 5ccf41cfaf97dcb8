# Writes the files beside it: Rscript make.R
X <- matrix((1:72) / 4 + (1:72) %% 5, 12, dimnames = list(paste0("s", 1:12), paste0("g", 1:6)))
study <- data.frame(X, class = factor(rep(c("größer", "腫瘍"), 6)))

local({
  fit <- lm(g1 ~ g2, data = study, qr = FALSE)
  environment(fit$terms) <- environment(attr(fit$model, "terms")) <- globalenv()
  f <- compiler::cmpfun(function(x, ...) switch(x, a = sum(...), b = function(z) z + 1))
  place <- new.env(parent = emptyenv())
  place$self <- place
  environment(f) <- place
  odd <- list(as.raw(1:3), 1i, expression(a + b), sum, asNamespace("stats"))
  save(f, fit, odd, place, study, file = "workspace.RData")
  save(f, fit, odd, place, study, file = "text.RData", ascii = TRUE, version = 2, compress = TRUE)
})

columns <- study["class"]
columns$class <- addNA(columns$class)
columns$day <- as.Date("2024-01-01") + rep(1:3, 4)
columns$a <- scale(X[, 1], FALSE, FALSE)
columns$b <- I(X[, 2:6])
saveRDS(columns, "columns.rds")
saveRDS(setNames(study, c("g", "g", "g", "h", "i", "j", "class")), "repeats.rds")

y <- rev(setNames(study$class, rownames(X)))
X <- t(X)
save(X, y, file = "named.RData")
