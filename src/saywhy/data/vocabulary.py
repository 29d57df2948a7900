"""The words of column names, by meaning, in English, French, German, Spanish, Portuguese, Italian and Dutch.

The lists are model-labelled. Words are in lower case, without accents.
"""

BOOKS = "book livre buch libro livro boek isbn"

MEANINGS = {
    # Whom or what a column is about
    "item": """item product produit produkt producto produto prodotto article artikel articulo artigo articolo
        hotel albergo restaurant restaurante ristorante business etablissement establecimiento place lieu
        estabelecimento struttura unterkunft alojamiento accommodatie listing offering property attraction
        gmap movie film pelicula filme game jeu spiel juego jogo gioco spel app application package beer wine
        recipe clothing course album song anime drug airline airport lounge venue post
        book livre buch libro livro boek""",
    "seller": """seller store shop webshop merchant branch company domain entreprise magasin boutique firma
        unternehmen empresa tienda loja azienda negozio bedrijf winkel""",
    "order": "order commande bestellung pedido ordine bestelling",
    "user": """user reviewer customer consumer member guest buyer shopper reader visitor passenger player
        patient student contributor critic taster rater person profile steam client utilisateur benutzer
        nutzer kunde kunden gast rezensent bewerter usuario cliente utente recensore gebruiker klant
        author auteur autor autore verfasser pseudo nickname nick""",
    "my": "my mon ma mein meine mi minha mio mia mijn",
    "review": """review recommendation avis critique rezension resena opinion opiniao opinione resenha
        recensione recensie""",
    "reviews": "reviews opinions bewertungen rezensionen resenas opiniones avaliacoes recensioni recensies"
    " beoordelingen",
    "comment": """comment comments commentaire commentaires kommentar comentario comentarios commento commenti
        commentaar opmerking feedback""",
    "evaluation": "evaluation bewertung valoracion avaliacao valutazione beoordeling",  # Words or stars
    "parent": "parent",
    # What it holds
    "id": "id uid uuid identifiant identificador code codigo codice nummer nr",
    "asin": "asin",
    "handle": "handle slug",
    "sku": "sku isbn",
    "name": "name nom nombre nome naam",
    "email": "email mail courriel correo",
    "url": "url uri link href permalink",
    "text": "text body content message texte contenu inhalt texto contenido conteudo testo tekst inhoud",
    "description": "description detail snippet caption beschreibung descripcion descricao descrizione",
    "title": "title titre titel titulo titolo",
    "summary": "summary headline heading header subject betreff uberschrift",
    "pros": "pros positive positif positifs positiv positivo positief avantages vorteile ventajas pluspunten",
    "cons": """cons negative negatif negatifs negativ negativo negatief disliked inconvenients nachteile
        contras minpunten""",
    "rating": "rating ratings calificacion puntuacion classificacao pontuacao punteggio waardering notation",
    "stars": "star stars etoile etoiles stern sterne estrella estrellas estrela estrelas stelle ster sterren",
    "overall": "overall global globale general geral generale gesamt",
    "score": "score rate grade points note nota voto cijfer punkte",
    "thumbs": "voted thumb thumbs recommend recommended",
    "liked": "liked",
    "count": "count counts number num nb anzahl numero aantal",
    "time": "time date dates datetime timestamp unix epoch utc gmt iso datum zeit zeitpunkt fecha",
    "at": "at on data",  # `data` is a date in Italian and Portuguese.
    "created": "created creation written reviewed erstellt creacion criacao creazione",
    "published": """published publish posted approved visible publication publie veroffentlicht publicacion
        publicado publicacao pubblicazione gepubliceerd""",
    "submitted": "submitted submission",
    "visited": "read visit visited stay stayed flown experience experienced watched visite sejour",
    "added": "added",
    "updated": "updated modified edited",
    "context": "context contexts occasion contexte kontext contexto contesto reiseart reistype",
    "trip": "trip travel traveler traveller traveled travelled voyage voyageur reise viaje viagem viaggio",
    "type": "type typ tipo",
    "tags": "tags",
    "status": "status curated moderation statut",
    "state": "state estado stato",
    "hidden": "hidden spam deleted rejected",
    "city": "city ville stadt ciudad cidade citta stad",
    "province": "province provincia provincie",
    "country": "country pays land pais paese",
    "address": "address adresse direccion endereco indirizzo adres",
    "category": "category categorie kategorie categoria",
    "categories": "categories",
    "brand": "brand marque marke marca merk",
    "price": "price prix preis precio preco prezzo prijs",
    # A column with one of these words plays no role, and names no items.
    "other": """reply replies replied response responded answer owner host developer reponse antwort respuesta
        resposta risposta antwoord reactie average avg mean aggregate total weighted moyenne durchschnitt
        promedio media gemiddelde best worst max min helpful helpfulness useful vote votes likes funny cool
        sentiment polarity image images img photo photos picture pictures avatar video version language lang
        locale langue sprache idioma lingua taal source origin platform device ip agent location territory age
        gender birth release scraped crawled fetched exported retrieved playtime verification labels private
        plot synopsis overview unnamed index row page length year month session""",
    # Words that add nothing
    "": """the of is as by do up ind main full display public label attributes info unit im usd eur gbp e
        de du des la le l d del der von am um em el il op da dos di della dell van""",
}
