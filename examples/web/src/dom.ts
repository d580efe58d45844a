/** Text reaches the page only through here, so what a file holds is never taken for markup. */

export function element<T extends Element = HTMLElement>(id: string): T {
  return document.querySelector<T>(`#${id}`)!;
}

export function say(id: string, text: string): void {
  element(id).textContent = text;
  // On a phone, the picture that holds a problem may have been scrolled away.
  if (text && element(id).role === "alert") element(id).scrollIntoView({ block: "nearest" });
}

export function create<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** Follows a group of radio buttons. */
export function onChoice<Value extends string>(id: string, choose: (value: Value) => void): void {
  element(id).onchange = ({ target }) => choose((target as HTMLInputElement).value as Value);
}

export function check(id: string, value: string): void {
  element(id).querySelector<HTMLInputElement>(`[value="${value}"]`)!.checked = true;
}
