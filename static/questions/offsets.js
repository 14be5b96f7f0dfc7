// Places in a text. The browser counts UTF-16 units; the server counts code points. Only this file converts.

export const toCodePoints = (text, offset) => [...text.slice(0, offset)].length;
export const fromCodePoints = (text, offset) => [...text].slice(0, offset).join("").length;

/** The words (or, for `character`, the graphemes) of a text, as `[start, end]` pairs. */
export function pieces(text, snap) {
  const segments = new Intl.Segmenter(undefined, { granularity: snap === "word" ? "word" : "grapheme" }).segment(text);
  const bounds = ({ index, segment }) => [index, index + segment.length];
  const isSpace = ({ segment }) => !segment.trim();
  const isStop = (piece) => (snap === "word" ? piece.isWordLike || /\p{Emoji}/u.test(piece.segment) : !isSpace(piece));

  function seek(offset, step, wanted) {
    for (let piece; (piece = segments.containing(offset)); offset = step > 0 ? bounds(piece)[1] : piece.index - 1) {
      if (wanted(piece)) return bounds(piece);
    }
    return null;
  }

  return {
    /** Widened to whole pieces, without the spaces at either end; null if nothing is left. */
    snap(start, end) {
      const [first, last] = [seek(start, 1, (piece) => !isSpace(piece)), seek(end - 1, -1, (piece) => !isSpace(piece))];
      return first && last && first[0] < last[1] ? [first[0], last[1]] : null;
    },
    /** The next piece worth stopping at, from an offset on, forwards (1) or backwards (-1). */
    next: (offset, step) => seek(offset, step, isStop),
  };
}

export function rangeOf(element, [start, end]) {
  const range = new Range();
  range.setStart(element.firstChild, start);
  range.setEnd(element.firstChild, end);
  return range;
}

/** The part of the browser's selection that lies in the element, if any. */
export function selectedIn(element) {
  const selection = getSelection();
  const node = element.firstChild;
  if (selection.isCollapsed || !node || !selection.getRangeAt(0).intersectsNode(node)) return null;
  const { startContainer, startOffset, endContainer, endOffset } = selection.getRangeAt(0);
  const span = [startContainer === node ? startOffset : 0, endContainer === node ? endOffset : node.length];
  return span[0] < span[1] ? span : null;
}

/** The offsets on either side of the caret place nearest to a point. */
export function offsetsNear(x, y) {
  const offset = document.caretPositionFromPoint?.(x, y)?.offset ?? document.caretRangeFromPoint?.(x, y)?.startOffset;
  return [offset, offset - 1];
}
