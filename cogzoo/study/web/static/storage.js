// What must outlive a reload. Where site storage is blocked, the tab's history keeps it.
export function recall(key) {
  try {
    return localStorage.getItem(key) ?? history.state?.[key];
  } catch {
    return history.state?.[key];
  }
}

export function store(key, text) {
  try {
    localStorage.setItem(key, text);
  } catch {
    history.replaceState({ ...history.state, [key]: text }, "");
  }
}
