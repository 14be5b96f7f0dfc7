const root = document.getElementById("docs");
document.documentElement.classList.toggle("dark-mode", matchMedia("(prefers-color-scheme: dark)").matches);

SwaggerUIBundle({
  domNode: root,
  url: root.dataset.schema,
  validatorUrl: null, // the default would send the schema to another site
  syntaxHighlight: false,
  defaultModelsExpandDepth: -1,
  // With the token of the signed-in browser, "Try it out" works without an API token.
  requestInterceptor: (request) => {
    request.headers["X-CSRFToken"] = document.cookie.match(/csrftoken=(\w+)/)?.[1] ?? "";
    return request;
  },
});
