// The page's two forms. Messages are shown as text. The only HTML is the heat map, which the server escapes.

async function post(url, body) {
  const response = await fetch(url, { method: "POST", body });
  if (!response.ok) throw new Error((await response.json()).detail);
  return response;
}

function whenSubmitted(name, action) {
  const form = document.getElementById(`${name}-form`);
  const output = document.getElementById(`${name}-result`);
  const button = form.querySelector("button");
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    button.disabled = true;
    output.className = "";
    output.textContent = output.dataset.busy;
    try {
      await action(form.elements, output);
    } catch (error) {
      output.className = "warning";
      output.textContent = error.message;
    } finally {
      button.disabled = false;
    }
  });
}

whenSubmitted("review", async (fields, output) => {
  const response = await post("explain", JSON.stringify({ text: fields.text.value }));
  output.innerHTML = (await response.json()).html;
});

whenSubmitted("file", async (fields, output) => {
  const file = fields.file.files[0];
  const query = new URLSearchParams({ name: file.name, text_column: fields.column.value });
  const response = await post(`predict-file?${query}`, file);
  const suffix = response.headers.get("Content-Disposition").match(/\.\w+/)[0];
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob());
  link.download = `${file.name.replace(/\.[^.]*$/, "")}-scored${suffix}`;
  link.textContent = link.download;
  output.replaceChildren(output.dataset.done, " ", link);
});
