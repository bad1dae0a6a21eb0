package yamledit

// replace writes n where old was. A comment after a one-line value stays.
func (w *writer) replace(old, n *Node, at slot) {
	w.markEdited(old)
	w.invalidate(old.Content...)
	wasBlockCollection := len(old.Content) > 0 && !isFlow(old)
	if !wasBlockCollection && !isEmpty(old) && w.fitsOneLine(old, n, at) {
		w.replaceInline(old, n, at)
		return
	}

	start := w.keepIndicator(old, at)
	end := start
	switch {
	case wasBlockCollection:
		end = w.lineEnd(w.end(old))
	case !isEmpty(old):
		end = w.end(old)
	}
	w.drop(end)

	anchored := w.keepAnchors && old.Anchor != ""
	if anchored {
		w.write(" &" + old.Anchor)
	}
	switch {
	case at.inFlow():
		w.write(" ")
		w.flow(n)
	case at.key == nil && hasEntries(n) && !anchored: // the first entry shares the dash's line
		w.write(" ")
		w.entries(n, w.column(start)+1, true)
		w.drop(w.nextLine(end))
	default:
		w.replaceBlock(old, n, w.column(w.firstEntry(at.parent)), end)
	}
}

func (w *writer) fitsOneLine(old, n *Node, at slot) bool {
	if at.inFlow() {
		return true
	}
	if hasEntries(n) {
		return isFlow(old) && len(old.Content) > 0
	}
	return !w.isLiteral(n, old.Style)
}

// keepIndicator copies the text through the colon or dash before old, and returns where that ends.
func (w *writer) keepIndicator(old *Node, at slot) int {
	if at.key == nil {
		end := w.start(old)
		if w.at(end-1) == ' ' {
			end--
		}
		w.keep(end)
		return end
	}
	end, hasColon := w.afterColon(at.key)
	w.keep(end)
	if !hasColon {
		w.write(":")
	}
	return end
}

// replaceBlock writes n in block style, under a parent at column. The text of old ends at end.
func (w *writer) replaceBlock(old, n *Node, column, end int) {
	defer w.restoreStep(w.step)
	if old.Style&blockStyles != 0 && old.Value != "" && old.Value[0] > ' ' {
		w.adoptStep(w.bodyIndentation(old) - column)
	}
	w.head(n, old.Style)
	if hasEntries(n) || w.isLiteral(n, old.Style) {
		w.finishLine(end)
		w.body(n, old.Style, column)
	}
}

func (w *writer) replaceInline(old, n *Node, at slot) {
	w.keep(w.start(old))
	if old.Anchor != "" {
		w.write("&" + old.Anchor + " ")
	}
	keepsQuotes := old.Style&quotedStyles != 0 && n.Style == inheritsStyle
	if hasEntries(n) || at.inFlow() && !keepsQuotes {
		w.flow(n)
	} else {
		w.inline(n, old.Style)
	}
	w.drop(w.end(old))
	if w.cautious && !at.inFlow() && w.tabFollows() {
		w.finishLine(w.done)
	}
}

// adoptStep indents new levels as the text does, if a block scalar's header can say so.
func (w *writer) adoptStep(step int) {
	if 1 <= step && step <= 9 {
		w.step = step
	}
}

func (w *writer) restoreStep(step int) { w.step = step }
